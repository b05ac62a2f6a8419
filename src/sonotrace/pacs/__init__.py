"""DICOM results, and the storage node. Imported only when asked for: it is slow to load."""
