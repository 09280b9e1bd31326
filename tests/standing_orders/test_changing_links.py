"""A link that its owner removes or replaces between any two of our looks at it."""

import itertools
import os

import pytest

from standing_orders import SettingsFile, ensure_entry, reconcile
from standing_orders.files import last_change

SETTINGS = '{"deny": ["b"]}'


def remove(link):
    link.unlink()


def make_plain(link):
    link.unlink()
    link.write_text(SETTINGS)


def change_after_look(patch, link, change, number):
    """Only the moment is staged: each call is real, and so is the change."""
    looks, changed = itertools.count(), []

    def then_change(look):
        def staged(path, **options):
            result = look(path, **options)
            if str(path) == str(link) and next(looks) == number:
                changed.append(change(link))
            return result

        return staged

    for name in ("lstat", "stat", "readlink"):
        patch.setattr(os, name, then_change(getattr(os, name)))
    return changed


def is_writable(file):
    assert not file.read_only()


def has_a_time(file):
    assert last_change(file.path) >= file.path.parent.parent.stat().st_ctime


def is_kept_without_an_error(file):
    outcome = reconcile(ensure_entry("deny", file, ["deny"], contains="b"))
    assert not outcome.error
    assert not {"unchecked", "unrecorded"} & {each.cause for each in (*outcome.findings, *outcome.news)}


@pytest.mark.parametrize("change", [remove, make_plain])
@pytest.mark.parametrize("check", [is_writable, has_a_time, is_kept_without_an_error])
def test_a_link_may_change_at_any_moment(tmp_path, monkeypatch, check, change):
    for number in itertools.count():
        link = tmp_path / str(number) / "settings.json"
        link.parent.mkdir()
        link.with_name("dotfile").write_text(SETTINGS)
        link.symlink_to("dotfile")
        with monkeypatch.context() as patch:
            changed = change_after_look(patch, link, change, number)
            check(SettingsFile(link))
        if not changed:
            break
    assert number > 0


@pytest.mark.parametrize(("comes_back_as", "causes"), [("link", []), ("plain", ["link-replaced"])])
def test_a_link_that_is_gone_for_a_moment_is_judged_by_what_comes_back(tmp_path, comes_back_as, causes):
    link = tmp_path / "settings.json"
    link.with_name("dotfile").write_text(SETTINGS)
    link.symlink_to("dotfile")
    file = SettingsFile(link)

    def remember(after_the_read=lambda: None):
        def is_good(document):
            after_the_read()
            return True

        return [each.cause for each in file.remember(is_good, lambda: file.format.parse(b"{}"))]

    assert remember() == []
    assert remember(after_the_read=link.unlink) == []
    if comes_back_as == "link":
        link.symlink_to("dotfile")
    else:
        link.write_text(SETTINGS)
    assert remember() == causes
