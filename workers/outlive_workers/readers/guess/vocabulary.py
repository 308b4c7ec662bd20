"""What the names of clinical columns say about endpoints."""

import re
from dataclasses import dataclass

from outlive_workers.cohort.cohort import TimeUnit
from outlive_workers.readers.names import words


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


UNITS: dict[TimeUnit, frozenset[str]] = {
    "days": _set("days day tage jours dias"),
    "weeks": _set("weeks week wks wochen semaines semanas"),
    "months": _set("months month mos mo mths monate mois meses"),
    "years": _set("years yrs jahre annees anos"),
}
TIME = _set("time times duration stop tstop aval tte zeit temps tiempo t").union(*UNITS.values())
DATE = _set("date datum dt dat fecha")
CENSORING = _set("censor censored censoring cens cnsr zensiert")
LIVING = _set("alive living survived survivor lebt lebend vivant vivo")
DEATH = _set(
    "death dead died deceased dod mortality tod todes tot sterbe verstorben deces decede muerte exitus"
)
RELAPSE = _set(
    "relapse relapsed recur recurred recurrence progression progressed prog metastasis metastases rezidiv"
)
STATUS = _set("status stat state event events outcome delta ereignis estado statut e") | CENSORING
LAST = _set("last follow followup fu fup lfu contact seen end exit letzter letzte kontakt dernier ultimo")
ENTRY = _set("start tstart entry enter")
ORIGIN = ENTRY | _set(
    "diagnosis diagnose diagnostic diagnosed diag dx surgery operation op randomisation randomization "
    "randomised randomized rand enrol enrolment enrollment enrolled baseline inclusion index origin "
    "treatment transplant admission beginn"
)
NO_TIME = _set("age birth dob born geburts alter")
_SURVIVAL = _set("survival surv uberlebens uberleben survie supervivencia")
_FILLERS = _set("to of in from since the at up until for known ind indicator flag is patient") | _SURVIVAL
_OVERALL = DEATH | LIVING | _set("os overall vital d")
_ABBREVIATIONS = {
    "disease free": "dfs",
    "progression free": "pfs",
    "relapse free": "rfs",
    "recurrence free": "rfs",
    "event free": "efs",
    "free": "efs",
    "disease specific": "dss",
    "metastasis free": "mfs",
    "distant metastasis free": "dmfs",
}
ENDPOINTS = _set("os dfs pfs rfs efs dss css bcss dfi pfi mfs dmfs ttp ttr") | RELAPSE
_SUFFIX = re.compile(r"(.+?)(time|status|stat|date|datum|zeit|event|cens|days|months|years)")


@dataclass(frozen=True)
class Name:
    words: frozenset[str]
    # Which endpoint it belongs to: "os", "dfs", ..., or "" if it does not say.
    subject: str
    unit: TimeUnit | None

    def has(self, vocabulary: frozenset[str]) -> bool:
        return not self.words.isdisjoint(vocabulary)

    @property
    def is_time(self) -> bool:
        named = self.has(TIME | _SURVIVAL | ENDPOINTS) or self.has(_set("follow followup fu"))
        return named and not self.has(NO_TIME | DATE)

    @property
    def is_status(self) -> bool:
        return self.has(STATUS | ENDPOINTS | DEATH | LIVING | _SURVIVAL)


def read_name(name: str, description: str = "") -> Name:
    """What stands in brackets, such as a unit or the codes' meanings, does not name the subject."""
    found: list[str] = []
    for word in words(re.sub(r"[(\[].*", "", name) or name):
        compound = None if word in STATUS | TIME else _SUFFIX.fullmatch(word)
        found += compound.groups() if compound else [word]
    own = [word for word in found if word not in TIME | DATE | STATUS | LAST | _FILLERS]
    specific = " ".join(word for word in own if word not in _OVERALL)
    subject = _ABBREVIATIONS.get(specific, specific) or ("os" if own else "")
    said = {*found, *words(name), *words(description)}
    units = [unit for unit, spellings in UNITS.items() if said & spellings]
    return Name(frozenset(found), subject, units[0] if len(units) == 1 else None)
