"""What is drawn, as batches of arrays. One Scene feeds the screen and every export."""
