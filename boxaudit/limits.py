"""Every limit on input, each well above real use. Past one comes a quick refusal."""

ANNOTATION_FILE_BYTES = 4 * 1024**3
"""One JSON, XML or table file of boxes."""

SMALL_FILE_BYTES = 16 * 1024**2
"""One caption, class list, YAML file, or label file of a single photo."""

NESTING_LEVELS = 100
"""Depth of a JSON, XML or YAML document."""

PHOTO_PIXELS = 170_000_000
"""Width times height of one photo."""

BOX_ROWS = 50_000_000
"""Boxes in one source."""

CLASSES = 100_000
"""Classes in one data set."""

TABLE_CELLS = 100_000_000
"""Rows times columns of a table to teach on."""

REQUEST_BYTES = 64 * 1024**2
"""Body of one request to the server, an uploaded table included."""

NAME_CHARACTERS = 200
"""A typed name: of a reviewer, class, synonym or concept."""

NOTE_CHARACTERS = 10_000
"""A typed note."""

TAUGHT_LABELS = 5_000
"""Samples labelled for one concept."""

COMPARED_PICTURES = 2_000_000
"""Crops or photos that Teach or Browse holds at once. Teach can take one class at a time."""

BROWSE_EXAMPLES = 300
"""Positive and negative examples of one search."""

PAIRED_OWNERS = 5_000
"""Owners in a table of the similarity of every two."""

LISTED_PROBLEMS = 10_000
"""Rows of one source that are listed for the same fault. Further ones are counted."""
