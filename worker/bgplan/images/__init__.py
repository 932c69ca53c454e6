"""The image store, in which the render stage keeps each image as FINGERPRINT.png and people put their own."""

from bgplan.images.places import ImageStoreUnavailable
from bgplan.images.store import ImageStore, open_image_store
from bgplan.images.uploads import MAX_UPLOAD_BYTES, MAX_UPLOAD_PIXELS, Refusal, UploadRefused

__all__ = [
    "MAX_UPLOAD_BYTES",
    "MAX_UPLOAD_PIXELS",
    "ImageStore",
    "ImageStoreUnavailable",
    "Refusal",
    "UploadRefused",
    "open_image_store",
]
