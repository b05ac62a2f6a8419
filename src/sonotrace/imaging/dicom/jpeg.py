"""A pydicom decoding plugin for JPEG, JPEG-LS and JPEG 2000, through imagecodecs.

Of pydicom's own plugins for lossless JPEG, one is under the GPL and the other, GDCM, aborts the
process on some damaged frames.
"""

import imagecodecs
import numpy as np
from pydicom import uid
from pydicom.pixels.decoders.base import DecodeRunner, get_decoder

PLUGIN = "sonotrace"
DECODER_DEPENDENCIES = dict.fromkeys(
    (
        *uid.JPEGTransferSyntaxes,
        *uid.JPEGLSTransferSyntaxes,
        uid.JPEG2000Lossless,
        uid.JPEG2000,
        uid.HTJ2KLossless,
        uid.HTJ2KLosslessRPCL,
        uid.HTJ2K,
    ),
    ("imagecodecs",),
)
_END_OF_IMAGE = b"\xff\xd9"


def is_available(syntax: str) -> bool:
    """Tell pydicom which transfer syntaxes the plugin decodes."""
    return syntax in DECODER_DEPENDENCIES


def decode_frame(source: bytes, runner: DecodeRunner) -> bytes:
    """Return a frame's interleaved samples, with no conversion between YBR and RGB."""
    # libjpeg would fill the rest of a frame that is cut short with grey.
    if _END_OF_IMAGE not in source.rstrip(b"\0")[-16:]:
        raise ValueError("the frame is cut short")
    syntax, colour = runner.transfer_syntax, runner.samples_per_pixel > 1
    precision = runner.get_option("j2k_precision", runner.get_option("jls_precision"))
    width = 1 if (precision or runner.bits_stored) <= 8 else 2
    kind = "i" if runner.get_option("j2k_is_signed") else "u"
    # Given `out`, a codec refuses a stream that is larger than the header said.
    shape = (runner.rows, runner.columns, 3) if colour else (runner.rows, runner.columns)
    out = np.empty(shape, dtype=f"{kind}{width}")
    if syntax in uid.JPEGTransferSyntaxes:
        space = "RGB" if colour else None
        samples = imagecodecs.jpeg8_decode(source, colorspace=space, outcolorspace=space, out=out)
    elif syntax in uid.JPEGLSTransferSyntaxes:
        samples = imagecodecs.jpegls_decode(source, out=out)
    else:
        samples = imagecodecs.jpeg2k_decode(source, out=out)
    runner.set_option("planar_configuration", 0)
    return np.asarray(samples, runner.pixel_dtype).tobytes()


for _syntax in DECODER_DEPENDENCIES:
    get_decoder(_syntax).add_plugin(PLUGIN, (__name__, "decode_frame"))
