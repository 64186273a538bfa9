"""Make the workspace that Binder opens. Each notebook begins by saying how work is kept there."""

from minidata.school.workspace import hosting, storage, updating

print(*updating.prepare(storage.DEFAULT), sep="\n")
for path in storage.notebooks_in(storage.DEFAULT).values():
    storage.refresh(path, hosting.for_binder(path.read_bytes()))
