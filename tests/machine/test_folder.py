import shutil

from reconciler.machine.folder import make_short_path


def test_the_link_in_tmp_comes_back_though_libvirt_has_made_a_folder_in_its_place(studio):
    (link := make_short_path(home := studio.session.home)).unlink()
    (link / "run").mkdir(parents=True)
    assert make_short_path(home).readlink() == home.path / "libvirt"
    link.unlink()
    [aside] = link.parent.glob(f"{link.name}-set-aside-*")
    shutil.rmtree(aside)
