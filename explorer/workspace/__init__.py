"""The state of a window, without Qt: the document, its history and file, the library, and the workers."""
