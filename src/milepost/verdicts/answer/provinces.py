"""China's provinces in English and Chinese: bilingual benchmarks have the gold in one and the data in the other."""

_PAIRS = (
    "anhui安徽 beijing北京 chongqing重庆 fujian福建 gansu甘肃 guangdong广东 guangxi广西 guizhou贵州 hainan海南 hebei河北 "
    "heilongjiang黑龙江 henan河南 hongkong香港 hubei湖北 hunan湖南 innermongolia内蒙古 jiangsu江苏 jiangxi江西 jilin吉林 "
    "liaoning辽宁 macao澳门 macau澳门 ningxia宁夏 qinghai青海 shaanxi陕西 shandong山东 shanghai上海 shanxi山西 sichuan四川 "
    "taiwan台湾 tianjin天津 tibet西藏 xizang西藏 xinjiang新疆 yunnan云南 zhejiang浙江"
)
PROVINCES = {
    pair[: len(pair) - len(chinese)]: chinese
    for pair in _PAIRS.split()
    if (chinese := pair.lstrip("abcdefghijklmnopqrstuvwxyz"))
}
"""The Chinese name for each English one, which is in lower case without spaces."""


def province_spellings(name: str) -> set[str]:
    """Every name of the province with this name; none if it is no province."""
    chinese = PROVINCES.get(name, name)
    return {spelling for pair in PROVINCES.items() if pair[1] == chinese for spelling in pair}
