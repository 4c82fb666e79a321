import math

#: Keys that must stay, with their type, though their wording or timing may change.
FREE_KEYS = ("text", "notes", "remedy", "seconds", "titles")
#: Lists that later releases may lengthen.
GROWING_KEYS = ("lessons",)


def differences(released, now, free=(), place="", same_values=True):
    """Where today's JSON breaks a script that read the released JSON. New keys break nothing."""
    if not same_values and (released is None or now is None):
        return []
    if isinstance(released, dict) and isinstance(now, dict):
        return _dict_differences(released, now, free, place, same_values)
    if isinstance(released, list) and isinstance(now, list):
        if same_values and len(released) != len(now):
            return [f"{place} had {len(released)} entries, and has {len(now)}"]
        pairs = enumerate(zip(released, now, strict=False))
        return [found for n, pair in pairs for found in differences(*pair, free, f"{place}[{n}]", same_values)]
    if {type(released), type(now)} <= {int, float}:
        agree = not same_values or math.isclose(released, now, rel_tol=1e-4, abs_tol=1e-6)
    else:
        agree = type(released) is type(now) and (not same_values or released == now)
    return [] if agree else [f"{place} was {released!r}, and is {now!r}"]


def _dict_differences(released, now, free, place, same_values):
    found = []
    for key, value in released.items():
        if key not in now:
            found.append(f"{place}.{key} is gone")
        elif key in GROWING_KEYS:
            found += [f"{place}.{key} lost {entry!r}" for entry in value if entry not in now[key]]
        else:
            fixed = same_values and key not in (*FREE_KEYS, *free)
            found += differences(value, now[key], free, f"{place}.{key}", fixed)
    return found
