import time

from warden.state import own_files


def test_a_file_from_before_an_upgrade_is_not_called_changed(tmp_path, monkeypatch):
    file = own_files.OwnFile(tmp_path / "client.py", b"new\n")
    file.path.write_bytes(b"old\n")
    assert [each.detail for each in own_files.findings([file])] == [f"{file.path} was changed: +old | -new."]
    monkeypatch.setattr(own_files, "_INSTALLED_AT", time.time() + 60)
    [finding] = own_files.findings([file])
    assert finding.detail == f"{file.path} dates from before warden was upgraded."
