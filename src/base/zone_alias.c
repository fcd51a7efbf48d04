#include "base/zone_alias.h"

#include "base/text.h"

typedef struct alias {
    const char *zone;
    const char *names; /* that stand for it, between spaces */
} alias;

/* ZoneId.SHORT_IDS. */
static const alias SHORT_IDS[] = {
    {"Australia/Darwin", "ACT"},
    {"Australia/Sydney", "AET"},
    {"America/Argentina/Buenos_Aires", "AGT"},
    {"Africa/Cairo", "ART"},
    {"America/Anchorage", "AST"},
    {"America/Sao_Paulo", "BET"},
    {"Asia/Dhaka", "BST"},
    {"Africa/Harare", "CAT"},
    {"America/St_Johns", "CNT"},
    {"America/Chicago", "CST"},
    {"Asia/Shanghai", "CTT"},
    {"Africa/Addis_Ababa", "EAT"},
    {"Europe/Paris", "ECT"},
    {"-05:00", "EST"},
    {"-10:00", "HST"},
    {"America/Indiana/Indianapolis", "IET"},
    {"Asia/Kolkata", "IST"},
    {"Asia/Tokyo", "JST"},
    {"Pacific/Apia", "MIT"},
    {"-07:00", "MST"},
    {"Asia/Yerevan", "NET"},
    {"Pacific/Auckland", "NST"},
    {"Asia/Karachi", "PLT"},
    {"America/Phoenix", "PNT"},
    {"America/Puerto_Rico", "PRT"},
    {"America/Los_Angeles", "PST"},
    {"Pacific/Guadalcanal", "SST"},
    {"Asia/Ho_Chi_Minh", "VST"},
};

/* The zone database links zones that have agreed since 1970, and Java follows it. Many systems
 * give them their own earlier history instead, from the database's file `backzone`. */
static const alias LINKS[] = {
    {"Africa/Abidjan",
     "Africa/Accra Africa/Bamako Africa/Banjul Africa/Conakry Africa/Dakar Africa/Freetown "
     "Africa/Lome Africa/Nouakchott Africa/Ouagadougou Atlantic/Reykjavik Atlantic/St_Helena"},
    {"Africa/Johannesburg", "Africa/Maseru Africa/Mbabane"},
    {"Africa/Lagos",
     "Africa/Bangui Africa/Brazzaville Africa/Douala Africa/Kinshasa Africa/Libreville "
     "Africa/Luanda Africa/Malabo Africa/Niamey Africa/Porto-Novo"},
    {"Africa/Maputo",
     "Africa/Blantyre Africa/Bujumbura Africa/Gaborone Africa/Harare Africa/Kigali "
     "Africa/Lubumbashi Africa/Lusaka"},
    {"Africa/Nairobi",
     "Africa/Addis_Ababa Africa/Asmara Africa/Dar_es_Salaam Africa/Djibouti Africa/Kampala "
     "Africa/Mogadishu Indian/Antananarivo Indian/Comoro Indian/Mayotte"},
    {"America/Chicago", "CST6CDT"},
    {"America/Denver", "MST7MDT"},
    {"America/Los_Angeles", "PST8PDT"},
    {"America/New_York", "EST5EDT"},
    {"America/Panama", "America/Atikokan America/Cayman"},
    {"America/Phoenix", "America/Creston"},
    {"America/Puerto_Rico",
     "America/Anguilla America/Antigua America/Aruba America/Blanc-Sablon America/Curacao "
     "America/Dominica America/Grenada America/Guadeloupe America/Montserrat "
     "America/Port_of_Spain America/St_Kitts America/St_Lucia America/St_Thomas "
     "America/St_Vincent America/Tortola"},
    {"America/Toronto", "America/Nassau"},
    {"Asia/Bangkok", "Asia/Phnom_Penh Asia/Vientiane Indian/Christmas"},
    {"Asia/Dubai", "Asia/Muscat Indian/Mahe Indian/Reunion"},
    {"Asia/Kuching", "Asia/Brunei"},
    {"Asia/Qatar", "Asia/Bahrain"},
    {"Asia/Riyadh", "Antarctica/Syowa Asia/Aden Asia/Kuwait"},
    {"Asia/Singapore", "Asia/Kuala_Lumpur"},
    {"Asia/Yangon", "Indian/Cocos"},
    {"Europe/Athens", "EET"},
    {"Europe/Belgrade", "Europe/Ljubljana Europe/Sarajevo Europe/Skopje Europe/Zagreb"},
    {"Europe/Berlin", "Europe/Copenhagen Europe/Oslo Europe/Stockholm"},
    {"Europe/Brussels", "CET Europe/Amsterdam Europe/Luxembourg MET"},
    {"Europe/Lisbon", "WET"},
    {"Europe/London", "Europe/Guernsey Europe/Isle_of_Man Europe/Jersey"},
    {"Europe/Paris", "Europe/Monaco"},
    {"Europe/Zurich", "Europe/Vaduz"},
    {"Indian/Maldives", "Indian/Kerguelen"},
    {"Pacific/Auckland", "Antarctica/McMurdo"},
    {"Pacific/Guadalcanal", "Pacific/Pohnpei"},
    {"Pacific/Guam", "Pacific/Saipan"},
    {"Pacific/Pago_Pago", "Pacific/Midway"},
    {"Pacific/Port_Moresby", "Antarctica/DumontDUrville Pacific/Chuuk"},
    {"Pacific/Tarawa", "Pacific/Funafuti Pacific/Majuro Pacific/Wake Pacific/Wallis"},
};

bool ls_zone_is_listed(const char *name, const char *names) {
    return ls_has_word(names, " ", ls_slice_of(name), ls_slice_equal);
}

static const char *resolve(const alias *aliases, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (ls_zone_is_listed(name, aliases[i].names)) {
            return aliases[i].zone;
        }
    }
    return name;
}

const char *ls_zone_resolve_alias(const char *name) {
    return resolve(LINKS, LS_COUNT(LINKS), resolve(SHORT_IDS, LS_COUNT(SHORT_IDS), name));
}
