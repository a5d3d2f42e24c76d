"""Teaching a concept by dragging samples: tables, the linear SVM, and saved concepts."""
