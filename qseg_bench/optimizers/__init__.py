"""One algorithm a file. Nothing here knows of images."""
