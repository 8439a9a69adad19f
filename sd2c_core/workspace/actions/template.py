"""Keep the user's PowerPoint template with a collection, for the slides of all its runs."""

from dataclasses import replace

from sd2c_core.base.atomic import write_atomically
from sd2c_core.workspace.collection import Collection


def store_template(collection: Collection, content: bytes, name: str) -> None:
    """Store the file called `name` without its slides, or raise SD2CError if it cannot serve."""
    from sd2c_core.reporting import clean_template

    template = clean_template(content, name)
    with collection.hold_lock():
        with write_atomically(collection.template_path) as draft:
            draft.write_bytes(template)
        collection.update_metadata(lambda stored: replace(stored, template_name=name))


def remove_template(collection: Collection) -> None:
    """Go back to SD2C's own design."""
    with collection.hold_lock():
        collection.update_metadata(lambda stored: replace(stored, template_name=""))
        collection.template_path.unlink(missing_ok=True)
