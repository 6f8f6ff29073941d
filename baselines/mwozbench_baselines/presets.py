"""The one place where a baseline is registered. A model's module, and torch with it, loads only when it is used."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from mwozbench.core.errors import MwozbenchError, require_choice

from .mintl.settings import MintlSettings
from .settings import Settings, Value
from .trackers.settings import TrackerSettings, TradeSettings

if TYPE_CHECKING:
    from .interface import AnyBaseline


class Preset(NamedTuple):
    model: str
    settings: Settings

    def baseline(self) -> type["AnyBaseline"]:
        found: type[AnyBaseline] = resolve_name(f"{__package__}.{self.model}")
        return found


_MINTL = "mintl.baseline:Mintl"
PRESETS = {
    "mintl-t5-small": Preset(_MINTL, MintlSettings()),
    "mintl-t5-base": Preset(_MINTL, MintlSettings(backbone="google-t5/t5-base")),
    "mintl-bart": Preset(_MINTL, MintlSettings(backbone="facebook/bart-large-cnn", learning_rate=5e-5, epochs=1)),
    "mintl-bart-base": Preset(_MINTL, MintlSettings(backbone="facebook/bart-base", learning_rate=5e-5, epochs=1)),
    "mintl-plus": Preset(_MINTL, MintlSettings(offer_token=True, offers_lapse=True, late_offers=True, offer_weight=4)),
    "sequicity-t5": Preset(_MINTL, MintlSettings(architecture="sequicity", lev=False)),
    "fjst": Preset("trackers.fjst:Fjst", TrackerSettings()),
    "hjst": Preset("trackers.hjst:Hjst", TrackerSettings()),
    "trade": Preset("trackers.trade:Trade", TradeSettings()),
    "dst-reader": Preset("trackers.reader:Reader", TrackerSettings()),
    "hyst": Preset("trackers.hyst:Hyst", TrackerSettings()),
}
_PERCENT_DIALOGUES = {"5": 400, "10": 800, "20": 1600}


def settings_for(preset: str, demo: bool, options: Mapping[str, Value]) -> Settings:
    """The preset's recipe, or with `recipe` the paper's. Any other option that is given wins over both."""
    require_choice("preset", preset, PRESETS)
    sizes = [name for name in ("percent", "train_dialogues", "sample_percent") if options.get(name) is not None]
    if len(sizes) > 1:
        raise MwozbenchError("Give only one of --percent, --sample-percent and --train-dialogues.")
    options = dict(options)
    if (percent := options.pop("percent", None)) is not None:
        require_choice("--percent", str(percent), _PERCENT_DIALOGUES)
        options["train_dialogues"] = _PERCENT_DIALOGUES[str(percent)]
    recipe = options.pop("recipe", None)
    settings = PRESETS[preset].settings.defaults(demo, options).changed(preset, options)
    return settings.paper_recipe().changed(preset, options) if recipe == "paper" else settings
