import io
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from boxaudit.formats.tables import read_table
from tests.formats.fuzzing import TABLE, try_seed


def test_damaged_files_give_data_or_a_clear_error(tmp_path):
    opened = [try_seed(seed, tmp_path / str(seed)) for seed in range(70)]
    assert 0 < sum(opened) < len(opened)


def test_parquet_whose_notes_for_pandas_are_damaged():
    table = pa.Table.from_pandas(TABLE).replace_schema_metadata({"pandas": "{not JSON"})
    pq.write_table(table, stream := io.BytesIO())
    assert read_table(Path("table"), stream.getvalue()).equals(TABLE)
