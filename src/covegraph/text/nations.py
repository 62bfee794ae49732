"""The country that a nationality names, so that "Danish" and "Denmark" compare as one."""

_TABLE = """afghan:afghanistan algerian:algeria american:united_states argentine:argentina
argentinian:argentina australian:australia austrian:austria bangladeshi:bangladesh belgian:belgium
brazilian:brazil british:britain bulgarian:bulgaria canadian:canada chilean:chile chinese:china
colombian:colombia croatian:croatia cuban:cuba danish:denmark dutch:netherlands egyptian:egypt
ethiopian:ethiopia filipino:philippines finnish:finland french:france german:germany ghanaian:ghana
greek:greece hungarian:hungary icelandic:iceland indian:india indonesian:indonesia iranian:iran
iraqi:iraq irish:ireland israeli:israel italian:italy jamaican:jamaica japanese:japan kenyan:kenya
korean:korea lebanese:lebanon malaysian:malaysia mexican:mexico moroccan:morocco nigerian:nigeria
norwegian:norway pakistani:pakistan peruvian:peru polish:poland portuguese:portugal
romanian:romania russian:russia scottish:scotland serbian:serbia spanish:spain swedish:sweden
swiss:switzerland syrian:syria thai:thailand turkish:turkey ukrainian:ukraine venezuelan:venezuela
vietnamese:vietnam welsh:wales english:england"""

COUNTRY_OF = dict(pair.replace("_", " ").split(":") for pair in _TABLE.split())
