import re
import tomllib

from helioai import hookspecs
from helioai.settings import SettingsGroup
from scripts.check_imports import violations
from tests.support.shared import ROOT


def toml(path):
    return tomllib.loads(path.read_text())


def names(requirements):
    return {re.match(r"[\w-]+", requirement)[0] for requirement in requirements}


def test_the_manifest_agrees_with_pyproject():
    packages = toml(ROOT / "uv.workspace.toml")["package"]
    root = toml(ROOT / "pyproject.toml")
    members = root["tool"]["uv"]["workspace"]["members"]
    folders = {package["folder"] for package in packages}
    assert folders == {path.name for pattern in members for path in ROOT.glob(pattern)}
    groups = {
        "default": root["project"]["dependencies"],
        **root["project"]["optional-dependencies"],
    }
    for package in packages:
        assert package["folder"] in names(groups[package["extra"]])
        assert (
            toml(ROOT / package["folder"] / "pyproject.toml")["project"]["name"]
            == package["folder"]
        )
        assert (ROOT / package["folder"] / "src" / package["import"] / "py.typed").exists()


def test_the_import_check_catches_what_it_should(tmp_path):
    sources = {
        "helioai": "import numpy\nimport helioai.tools",
        "helioai_a": "import helioai_series\ndef f():\n from helioai_b import x\n"
        "from helioai.x import _y",
    }
    manifest = ""
    for name, source in sources.items():
        (tmp_path / name / "src").mkdir(parents=True)
        (tmp_path / name / "src" / "m.py").write_text(source)
        manifest += f'[[package]]\nfolder = "{name}"\nimport = "{name}"\n'
    (tmp_path / "uv.workspace.toml").write_text(manifest)
    assert {line.split()[-1] for line in violations(tmp_path)} == {
        "numpy",
        "helioai_b.x",
        "helioai.x._y",
    }


def test_every_setting_is_in_the_example_file():
    for path in ROOT.glob("helioai-*/src/*/settings.py"):
        if "chroma" not in str(path):
            __import__(f"{path.parent.name}.settings")
    example = (ROOT / ".env.example").read_text()
    groups = SettingsGroup.__subclasses__()
    assert len(groups) >= 4
    for group in groups:
        for field in set(group.model_fields) - {"provider"}:
            assert re.search(rf"^#\w*{field.upper()}=", example, re.MULTILINE), field


def test_every_hook_is_documented():
    manual = (ROOT / "docs" / "plugins.md").read_text()
    hooks = [name for name in vars(hookspecs) if name.startswith("helioai_")]
    assert len(hooks) >= 10
    assert [hook for hook in hooks if f"`{hook}(" not in manual] == []


def test_the_plugin_in_the_manual_works(runtime):
    namespace = type("Plugin", (), {})()
    exec(
        re.search(r"```python\n(.*?)```", (ROOT / "docs" / "plugins.md").read_text(), re.S)[1],
        vars(namespace),
    )
    runtime.plugins.register(namespace, "manual")
    assert runtime.session().call_tool("l1_delay", {"speed_km_s": 500}) == {"minutes": 50}
