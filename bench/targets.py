"""Checks measurements against the figures that the project aims for."""

from dataclasses import dataclass

from bench import report
from bench.contest import Outcome


@dataclass(frozen=True)
class Target:
    aim: str
    measured: str
    met: bool | None  # None where there was nothing to compare with.

    def verdict(self) -> str:
        return {True: "met", False: "MISSED", None: "not measured"}[self.met]


def speed(subject: str, outcome: Outcome, at_least: float) -> Target:
    aim = f"{subject}: at least {at_least:g}x the fastest peer's speed"
    if not outcome.fastest_peer:
        return Target(aim, "no peer was timed", None)
    ratio = outcome.fastest_peer.seconds / outcome.ours.seconds
    measured = f"{ratio:.2f}x ({outcome.fastest_peer.reader})"
    if warm := outcome.seconds_in_python:
        measured += f"; in Python {outcome.fastest_peer.seconds / warm:.2f}x"
    return Target(aim, measured, ratio >= at_least)


def memory(subject: str, outcome: Outcome, under_bytes: int) -> Target:
    aim = f"{subject}: under {report.megabytes(under_bytes)} resident"
    peak_bytes = outcome.ours.peak_bytes
    return Target(aim, report.megabytes(peak_bytes), peak_bytes < under_bytes)


def leanness(subject: str, outcome: Outcome, at_least: int) -> Target:
    aim = f"{subject}: at most 1/{at_least} of the leanest peer's memory"
    if not outcome.leanest_peer_bytes:
        return Target(aim, "no peer was timed", None)
    ratio = outcome.leanest_peer_bytes / outcome.ours.peak_bytes
    return Target(aim, f"1/{ratio:.1f}", ratio >= at_least)


def slowdown(subject: str, seconds: float, baseline: float, at_most: float) -> Target:
    extra = seconds / baseline - 1
    return Target(f"{subject}: at most {at_most:.0%} slower", f"{extra:+.1%}", extra <= at_most)


def speed_or_floor(subject: str, outcome: Outcome, at_least: float, floor: float) -> Target:
    """Where decompression dominates, being within 15% of that alone will do too."""
    fast = speed(subject, outcome, at_least)
    above = outcome.ours.seconds / floor - 1
    return Target(
        f"{fast.aim}, or within 15% of decompression alone",
        f"{fast.measured}; {above:+.0%}",
        fast.met or above <= 0.15,
    )
