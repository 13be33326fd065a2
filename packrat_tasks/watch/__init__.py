"""The watch loop and its preview. Importing this package loads neither."""
