"""ZIP archives from strangers, such as workbooks and saved models."""

from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile


def unpacked_size(archive: ZipFile) -> int:
    """The most that reading ``archive`` through `zipfile` can give.

    Other methods than deflate are refused: `zipfile` unpacks those with no bound, before it looks at sizes.
    """
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in archive.infolist()):
        raise BadZipFile("it is compressed by another method than deflate")
    return sum(member.file_size for member in archive.infolist())
