"""A Flickr account export, zipped or not, as photos."""

from tagwright.formats.flickr.export import is_flickr_export, read_flickr_export

__all__ = ["is_flickr_export", "read_flickr_export"]
