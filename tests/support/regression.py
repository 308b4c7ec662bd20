"""Reading the results of the regression analyses."""


def columns(table):
    return {column.name: column.values for column in table.columns}


def said(result, *words):
    """Whether one note holds all these words."""
    return any(all(word in note.text for word in words) for note in result.notes)
