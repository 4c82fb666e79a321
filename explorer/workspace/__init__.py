"""The open document, without Qt: its edits, its undo history and its project file."""
