"""What a hand does. Places are shares of an element's width and height."""

from playwright.sync_api import expect


def drag(page, selector, *places, button="left"):
    element = page.locator(selector).first
    expect(element).to_be_visible()
    at = element.bounding_box()
    first, *rest = ((at["x"] + x * at["width"], at["y"] + y * at["height"]) for x, y in places)
    page.mouse.move(*first)
    page.mouse.down(button=button)
    for point in rest:
        page.mouse.move(*point, steps=4)
    page.mouse.up(button=button)


def lasso(page, selector, near, far):
    """Around a rectangle."""
    drag(page, selector, near, (far[0], near[1]), far, (near[0], far[1]), near)


def tile_ids(page):
    """Of the grid, once it has been drawn."""
    tiles = page.locator("[data-fragment=grid]:not([aria-busy]) .tile")
    expect(tiles.first).to_be_visible()
    return tiles.evaluate_all("tiles => tiles.map(tile => +tile.dataset.id)")
