"""The file names that count as pictures: lower case, with the dot. What a file is, its content decides."""

_JPEG_PNG_TIFF_WEBP = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp"})

PHOTO_SUFFIXES = _JPEG_PNG_TIFF_WEBP | {".heic", ".heif", ".hif", ".avif"}
PROPRIETARY_RAW_SUFFIXES = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".erf", ".fff", ".iiq", ".kdc", ".mef", ".mos", ".mrw"}
    | {".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".x3f"}
)
RAW_SUFFIXES = PROPRIETARY_RAW_SUFFIXES | {".dng"}
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".webm", ".wmv"}
)
MEDIA_SUFFIXES = PHOTO_SUFFIXES | RAW_SUFFIXES | VIDEO_SUFFIXES
EMBEDDABLE_SUFFIXES = _JPEG_PNG_TIFF_WEBP | {".dng"}
