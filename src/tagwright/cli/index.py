from tagwright.cli import options as o
from tagwright.cli.console import count, workspace


def index(folder: o.Folder, encoder: o.Encoder = None, scheduler: o.Scheduler = None) -> None:
    """Read and embed every photo now, so that later commands are quick."""
    import tagwright

    with workspace(encoder, scheduler=scheduler) as space:
        done = tagwright.index(folder, workspace=space)
    print(f"{count(done.photos, 'photo')}, {done.tagged:,} with keywords; {done.embedded:,} newly embedded.")
