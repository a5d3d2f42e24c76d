// A caption's photo opens in the editor, which then steps through the other photos of the list.

boxaudit.on("click", ".caption-cards [data-draw]", (card) => {
  const { image, draw } = card.dataset;
  boxaudit.emit("opening", { tiles: [...document.querySelectorAll(".caption-cards [data-draw]")] }, card);
  boxaudit.go(`./annotate?${new URLSearchParams({ image, draw })}`);
});
