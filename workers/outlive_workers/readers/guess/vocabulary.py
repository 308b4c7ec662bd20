"""What the names of clinical columns say about endpoints."""

import re
from dataclasses import dataclass

from outlive_workers.cohort.cohort import TimeUnit
from outlive_workers.readers.names import word_set, words

UNITS: dict[TimeUnit, frozenset[str]] = {
    "days": word_set("days day tage jours dias"),
    "weeks": word_set("weeks week wks wochen semaines semanas"),
    "months": word_set("months month mos mo mths monate mois meses"),
    "years": word_set("years yrs jahre annees anos"),
}
TIME = word_set("time times duration stop tstop aval tte zeit temps tiempo t").union(*UNITS.values())
DATE = word_set("date datum dt dat fecha")
CENSORING = word_set("censor censored censoring cens cnsr zensiert")
LIVING = word_set("alive living survived survivor lebt lebend vivant vivo")
DEATH = word_set(
    "death dead died deceased dod mortality tod todes tot sterbe verstorben deces decede muerte exitus"
)
RELAPSE = word_set(
    "relapse relapsed recur recurred recurrence progression progressed prog metastasis metastases rezidiv"
)
STATUS = word_set("status stat state event events outcome delta ereignis estado statut e") | CENSORING
CONTACT = word_set("follow followup fu fup lfu contact seen kontakt nouvelles contacto seguimiento")
LAST = CONTACT | CENSORING | word_set("last end exit letzter letzte dernier derniere dernieres ultimo")
ENTRY = word_set("start tstart entry enter")
ORIGIN = ENTRY | word_set(
    "diagnosis diagnose diagnostic diagnosed diag dx surgery operation op randomisation randomization "
    "randomised randomized rand enrol enrolment enrollment enrolled baseline inclusion index origin "
    "treatment transplant admission beginn"
)
NO_TIME = word_set("age birth dob born geburts alter")
_SURVIVAL = word_set("survival surv uberlebens uberleben survie supervivencia")
_FILLERS = _SURVIVAL | word_set(
    "to of in from since the at up until for known ind indicator flag is patient observed occurred "
    "de des du del"
)
_OVERALL = DEATH | LIVING | word_set("os overall vital d")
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
ENDPOINTS = word_set("os dfs pfs rfs efs dss css bcss dfi pfi mfs dmfs ttp ttr") | RELAPSE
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
        named = self.has(TIME | _SURVIVAL | ENDPOINTS) or self.has(word_set("follow followup fu"))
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
