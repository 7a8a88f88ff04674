"""A release's dataset card, from which Hugging Face learns its files and their columns' types."""

import re

import yaml

from themecrawl.api.datasets.datasheet import markdown_table, markdown_text
from themecrawl.api.datasets.manifest import Manifest
from themecrawl.ingest.formats.fields import FIELD_TYPES
from themecrawl.ingest.formats.releases import DATASHEET, LABELS, part_name, release_fields

# The Hub refuses a card whose licence it does not list. Any other is declared as "other", with its name.
_HUB_LICENCES = re.compile(
    r"cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|odc-by|odbl|pddl|cdla-(permissive-[12]|sharing-1)\.0|mit|apache-2\.0"
)


def dataset_card(manifest: Manifest) -> str:
    made = manifest.release
    citation = made.citation
    by = f" by {markdown_text(list(citation.authors))}" if citation.authors else ""
    licence = f"The labels and the selection are licensed under {markdown_text(citation.license)}. "
    blocks = [
        f"---\n{yaml.safe_dump(_metadata(manifest), sort_keys=False, allow_unicode=True)}---",
        f"# {markdown_text(citation.title)}",
        f"Version {markdown_text(citation.version)}{by}. {manifest.summary}",
        f"[{DATASHEET}]({DATASHEET}) tells where the articles came from and what is missing, "
        f"and [{LABELS}]({LABELS}) counts each label.",
        markdown_table(("Part", "Articles"), manifest.sizes.items()),
        "## Columns",
        markdown_table(("Column", "Holds"), ((name, FIELD_TYPES[name].meaning) for name in _fields(manifest))),
        "## Licence",
        (licence if citation.license else "No licence is stated. ") + "The texts remain their publishers' property.",
        "## Citation",
        f"```bibtex\n{manifest.bibtex}\n```",
    ]
    return "\n\n".join(blocks) + "\n"


def _fields(manifest: Manifest) -> tuple[str, ...]:
    return release_fields(manifest.release.has_text)


def _metadata(manifest: Manifest) -> dict[str, object]:
    made = manifest.release
    features = [
        {"name": name, "sequence" if FIELD_TYPES[name].is_list else "dtype": FIELD_TYPES[name].dtype}
        for name in _fields(manifest)
    ]
    files = [{"split": split.value, "path": part_name(split, made.has_text)} for split in manifest.sizes]
    metadata = {
        "pretty_name": made.citation.title,
        **_licence(made.citation.license),
        "language": manifest.languages,
        "task_categories": ["text-classification"],
        "task_ids": ["multi-label-classification"],
        "configs": [{"config_name": "default", "data_files": files}],
        "dataset_info": {"features": features},
    }
    return {key: value for key, value in metadata.items() if value}


def _licence(stated: str) -> dict[str, str]:
    name = re.sub(r"[^a-z0-9.]+", "-", stated.lower()).strip("-")
    if not name:
        return {"license": "unknown"}
    return {"license": name} if _HUB_LICENCES.fullmatch(name) else {"license": "other", "license_name": name}
