"""`rcp-tool author`."""

from rcp_checker.authoring.build import Draft
from rcp_checker.base.words import counted, figure
from rcp_checker.report.document import Block, Heading, finding_items, note_items


def draft_blocks(draft: Draft, output: str | None) -> list[Block]:
    points = [
        f"{record.name}: {counted(len(record.runs), 'run')} at batch size {record.batch_size}, from "
        f"{figure(min(record.runs))} to {figure(max(record.runs))}"
        for record in draft.written
    ]
    kept = [f"{counted(draft.kept, 'point')} kept from {draft.merged_from}"] if draft.merged_from else []
    title = f"Wrote {output}" if output else "Nothing is written without --output FILE. The file would hold:"
    return [Heading(title, 3), *note_items([*points, *kept]), *finding_items(draft.findings)]
