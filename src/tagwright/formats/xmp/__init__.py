"""XMP packets, in sidecars and in photos: read, and edited by splicing their keyword fields."""
