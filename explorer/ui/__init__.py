"""The window. It turns gestures into edits, and Scenes into pixels."""
