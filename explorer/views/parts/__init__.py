"""What several views are built from. No file here declares a view."""
