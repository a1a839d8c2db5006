"""Line numbers, worked out only when a message needs one: counting lines would slow every scan by a third."""

from rcp_checker.mllog.events import READ_ERRORS, read_chunks


def line_at(path: str, offset: int) -> int | None:
    """The line of a byte as `grep -n` counts it. Bare CRs end lines only in a file that has no LF."""
    feeds = returns = 0
    has_feed = False
    try:
        for chunk in read_chunks(path):
            feeds += chunk.count(b"\n", 0, offset)
            returns += chunk.count(b"\r", 0, offset)
            has_feed = has_feed or b"\n" in chunk
            offset = max(0, offset - len(chunk))
            if has_feed and offset == 0:
                break
    except READ_ERRORS:
        return None
    return 1 + (feeds if has_feed else returns)


def on_last_line(path: str, offset: int) -> bool:
    """Whether only blank lines follow the line of this byte."""
    line_ended = False
    for chunk in read_chunks(path):
        rest, offset = chunk[offset:], max(0, offset - len(chunk))
        if not line_ended:
            _, ending, rest = rest.replace(b"\r", b"\n").partition(b"\n")
            line_ended = bool(ending)
        if rest.strip(b" \t\r\n\0"):
            return False
    return True
