import re

from apps.releases.models import Release
from apps.validation.models import Study
from apps.validation.settled import disagreements
from benchmarks.scale.tours.merchandiser import LATE
from benchmarks.scale.visitor import Visitor, at


def tour(person: Visitor) -> None:
    live = Release.objects.get(state=Release.State.LIVE)
    _label(person)
    _studies(person, live)
    _releases(person, live, Release.objects.exclude(pk=live.pk).latest("id"))


def _label(person: Visitor) -> None:
    person.see("Label", at("label"))
    person.do("Label: the next task", at("label-task"), stays=True)
    for path in re.findall(r"/label/\d+/", person.page):
        person.do("Label a pair", path, answer="not relevant", stays=True)
    person.see("Disagreements", at("disagreements"))
    person.do("Settle a disagreement", at("settle", disagreements()[0].pk), answer="not relevant")


def _studies(person: Visitor, live: Release) -> None:
    ended, open_ = Study.objects.filter(name="Three methods").order_by("id")
    person.see("Studies", at("studies"))
    person.see("Study, ended", at("study", ended.pk))
    person.see("Study, open", at("study", open_.pk))
    for table in ("labels", "accuracy"):
        person.see(f"Study's {table} as a file", at("study-export", ended.pk, table))
    plan = {"name": "Another", "subject": "complements", "links": "any", "size": 100, "validators": 1}
    plan |= {"strategies": ["blend", "best-sellers"], "releases": live.pk}
    person.see("Plan of a study", at("study-plan"), **plan)
    person.submit("Start a study", at("new-study"), **plan)
    person.do("End a study", at("end-study", open_.pk))


def _releases(person: Visitor, live: Release, other: Release) -> None:
    person.see("Insights", at("insights"))
    person.see("Evaluation", at("evaluation"))
    person.do("Evaluate", at("evaluate"), seconds=5)
    person.see("Release", at("release", live.pk))
    person.see("Release, its sources", at("release-sources", live.pk))
    person.see("Release, its changes", at("release-changes", other.pk))
    person.see("Release, its changes searched", at("release-changes", other.pk), q="e", page=LATE)
    person.see("Releases", at("releases"))
    person.do("Let releases wait", at("releases-wait"), wait="")
    person.undo("let releases wait")
    person.do("Publish a release", at("publish-release", other.pk))
    person.undo("publish a release")
