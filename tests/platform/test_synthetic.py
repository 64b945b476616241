import polars as pl

from benchmarks.synthetic import Shape, write_tables


def test_tables_have_the_shape_asked_for_and_flickrs_skew(shared, tmp_path):
    shape = Shape(20_000, users=300, tags=5000, dimensions=8, test_photos=500)
    train, test = map(pl.read_parquet, write_tables(tmp_path, shape))
    assert (train["id"].n_unique(), len(test), test["user"].n_unique()) == (20_000, 500, 75)
    assert test["taken"].min() > train["taken"].quantile(0.99)
    assert train["vector"].list.len().unique().to_list() == [8]
    for values, distinct in ((train["user"], 300), (train["tags"].explode(), 5000)):
        counts = values.value_counts(sort=True)["count"]
        assert len(counts) == distinct
        assert counts.head(distinct // 10).sum() > counts.sum() / 2
