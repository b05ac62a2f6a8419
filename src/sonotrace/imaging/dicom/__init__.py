"""DICOM. Imported only when a DICOM file turns up, because pydicom is slow to load."""
