"""Buttons' labels, as a person would read them."""


def plain(label):
    # type: (str) -> str
    """`&Next >` is `next`."""
    return " ".join(label.replace("&", "").lower().split()).strip("<>. ")
