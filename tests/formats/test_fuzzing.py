from tests.formats.fuzzing import try_seed


def test_damaged_files_give_data_or_a_clear_error(tmp_path):
    opened = [try_seed(seed, tmp_path / str(seed)) for seed in range(70)]
    assert 0 < sum(opened) < len(opened)
