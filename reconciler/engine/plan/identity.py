"""Tells a new work that has been given an old name from an edit of the work that had it."""

from reconciler.engine.state import Desired, Observed


def is_another_work(want: Desired, have: Observed) -> bool:
    """It shares no file with the other, and has another title; or, with no title, it comes after the other's end."""
    if have.applied and have.applied.is_only_noted:  # it may have no files yet
        noted, about = have.applied.about, want.spec.manifest.about
        has_another_number = bool(about.accession) and noted.get("accession", about.accession) != about.accession
        has_other_files = want.shares_no_original and bool(noted.get("title") and about.title)
        return noted.get("title") != about.title and (have.ledger.is_retired or has_another_number or has_other_files)
    if not (want.shares_no_original and have.applied):
        return False
    was, now = have.applied.about, want.applied.about
    if alike := [was[field] == now[field] for field in ("accession", "title") if was.get(field) and now.get(field)]:
        return not any(alike)
    return have.ledger.is_retired or bool(have.ledger.builds and not have.builds)
