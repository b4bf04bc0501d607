from tests.support import Run


def test_sdk_points_a_driver_at_a_working_copy_and_follows_its_edits(tmp_path):
    install = "import shutil, sys; shutil.copy(sys.argv[1] + '/version', sys.argv[2])"
    (tmp_path / "port.toml").write_text(f"""
        name = "port"
        command = ["sh", "-c", 'cat "$0/version" >&2', "{{build}}"]
        sdk = {{ version = "1", release = "sdk=={{version}}" }}
        build.inputs = ["port.toml"]
        build.commands = [["{{python}}", "-c", "{install}", "{{sdk}}", "{{build}}"]]
    """)
    (tmp_path / "copy").mkdir()
    for version in ("first draft", "second draft"):
        (tmp_path / "copy/version").write_text(version)
        run = Run(
            tmp_path / "out",
            ".",
            "--sdk",
            "copy",
            "-k",
            "base",
            cwd=tmp_path,
            env={"JEVPARITY_CACHE": str(tmp_path / "cache")},
        )
        assert version in run.verdict
        assert "--sdk ./copy" in run.verdict
