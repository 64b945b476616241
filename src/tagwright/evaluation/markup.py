"""HTML and SVG as a tree, so that text can never become markup."""

from xml.etree.ElementTree import Element


def tag(name: str, /, *content: Element | str, **attributes: object) -> Element:
    """In attribute names, `_` stands for `-`, and a last one is dropped: `class_`, `aria_label`."""
    element = Element(name, {key.rstrip("_").replace("_", "-"): str(v) for key, v in attributes.items()})
    for part in content:
        if isinstance(part, Element):
            element.append(part)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + part
        else:
            element.text = (element.text or "") + part
    return element
