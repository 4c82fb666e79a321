"""The canvas: graphs painted from cached images, and the tools that edit them."""
