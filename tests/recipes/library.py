"""Every shipped recipe by name, found the way HelioAI finds them."""

import importlib
import pkgutil

from helioai_recipes.plugin import helioai_recipes
from helioai_series.recipes import recipes_in

RECIPES = {
    recipe.name: recipe
    for package in helioai_recipes()
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
    for recipe in recipes_in(importlib.import_module(module.name))
}
