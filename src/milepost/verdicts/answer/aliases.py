"""Names that differ in spelling and mean the same. Each is in lower case, with its words run together."""

import re

# Bilingual benchmarks have the gold in one language and the data in the other.
_PROVINCES = (
    "anhui/安徽 beijing/北京 chongqing/重庆 fujian/福建 gansu/甘肃 guangdong/广东 guangxi/广西 guizhou/贵州 "
    "hainan/海南 hebei/河北 heilongjiang/黑龙江 henan/河南 hongkong/香港 hubei/湖北 hunan/湖南 "
    "innermongolia/内蒙古 jiangsu/江苏 jiangxi/江西 jilin/吉林 liaoning/辽宁 macao/macau/澳门 ningxia/宁夏 "
    "qinghai/青海 shaanxi/陕西 shandong/山东 shanghai/上海 shanxi/山西 sichuan/四川 taiwan/台湾 tianjin/天津 "
    "tibet/xizang/西藏 xinjiang/新疆 yunnan/云南 zhejiang/浙江"
)
_OTHERS = (
    "unitedstates/unitedstatesofamerica/usa/us/美国 unitedkingdom/uk/英国 unitedarabemirates/uae china/中国 "
    "italy/意大利 "
    "newyorkcity/nyc monday/mon/周一/星期一 tuesday/tue/周二/星期二 wednesday/wed/周三/星期三 "
    "thursday/thu/周四/星期四 friday/fri/周五/星期五 saturday/sat/周六/星期六 sunday/sun/周日/星期日"
)
ALIASES = {
    name: frozenset(group.split("/")) for group in f"{_PROVINCES} {_OTHERS}".split() for name in group.split("/")
}
CHINESE_PROVINCES = tuple(group.rpartition("/")[2] for group in _PROVINCES.split())

PROVINCES = frozenset(_PROVINCES.replace("/", " ").split())

_QUARTER = re.compile(r"(?P<before>[0-9]{4})?q(?P<quarter>[1-4])(?P<after>[0-9]{4})?")


def aliases(name: str) -> frozenset[str]:
    """A name and its other spellings."""
    found = _QUARTER.fullmatch(name)
    if found is None:
        return ALIASES.get(name, frozenset([name]))
    quarter, year = int(found["quarter"]), found["before"] or found["after"] or ""
    english, chinese = ("first", "second", "third", "fourth")[quarter - 1] + "quarter", "一二三四"[quarter - 1] + "季度"
    after_year = [f"{year}q{quarter}", *(f"{year}{'年' * bool(year)}{prefix}{chinese}" for prefix in ("", "第"))]
    return frozenset(after_year + [f"{part}{of}{year}" for part in (f"q{quarter}", english) for of in ("", "of")])
