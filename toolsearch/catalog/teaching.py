"""Goals that admins tie to functions. They are kept apart from revisions, so publishing leaves them be."""

from sqlalchemy import Connection, delete, select

from toolsearch.catalog.access import Access, Project, confirm_key, not_found
from toolsearch.catalog.database import digest, insert_new, now
from toolsearch.catalog.embedding_queue import EmbeddingQueue
from toolsearch.catalog.slots import in_grant, read_function, read_slots
from toolsearch.catalog.tables import examples
from toolsearch.catalog.tenancy import advance, lock_project
from toolsearch.definitions.entries import Function
from toolsearch.definitions.jsontext import Json
from toolsearch.errors import ToolsearchError


def list_examples(connection: Connection, access: Access, **match: str) -> list[Json]:
    row = examples.c
    listed = select(row.id, row.goal, row.path, row.author, row.created_at).filter_by(**match)
    visible = listed.where(row.project_id == access.project.id, in_grant(row.path, access.key.grant))
    return [example._asdict() for example in connection.execute(visible.order_by(row.created_at, row.id))]


def as_goals(connection: Connection, access: Access) -> list[Json]:
    """Lines of a goals file. A goal that was tied to several functions is met by any of them."""
    slots = read_slots(connection, access.project.id, access.project.revision, access.key.grant)
    searchable = {slot.path for slot in slots if not slot.eager}
    paths: dict[str, list[str]] = {}
    for example in list_examples(connection, access):
        if example["path"] in searchable:
            paths.setdefault(example["goal"], []).append(example["path"])
    return [{"goal": goal, "expect": [expected]} for goal, expected in paths.items()]


def teach(connection: Connection, queue: EmbeddingQueue | None, access: Access, goal: str, path: str) -> Json:
    """Teaching the same again changes nothing."""
    project = lock_project(connection, access.project)
    confirm_key(connection, access.key)
    function = read_function(connection, project.id, project.revision, access.key.grant, path)
    if function.eager:
        message = f"{path} is eager: every request has it, and it is never searched for."
        raise ToolsearchError("invalid_request", message)
    example_id = f"ex_{digest(f'{path} {goal}'.encode())[:20]}"
    if not list_examples(connection, access, id=example_id):
        example = {"id": example_id, "goal": goal, "path": path, "author": access.key.author}
        insert_new(connection, examples, [{"project_id": project.id, "created_at": now(), **example}])
        _record_edit(connection, queue, project, [function])
    return list_examples(connection, access, id=example_id)[0]


def delete_example(
    connection: Connection, queue: EmbeddingQueue | None, access: Access, example_id: str
) -> None:
    project = lock_project(connection, access.project)
    if not list_examples(connection, access, id=example_id):
        raise not_found("example")
    connection.execute(delete(examples).filter_by(project_id=project.id, id=example_id))
    _record_edit(connection, queue, project, [])


def _record_edit(
    connection: Connection, queue: EmbeddingQueue | None, project: Project, to_embed: list[Function]
) -> None:
    project = advance(connection, project, "edits")
    if queue:
        queue.enqueue(connection, project, queue.texts(connection, project.id, to_embed))
