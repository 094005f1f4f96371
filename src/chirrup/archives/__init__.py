"""The formats in which people bring and take their data: files in, plain records out."""
