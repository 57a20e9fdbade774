"""The words by which shops say whom a product is for.

Each entry is a regular expression for a whole word in lower case, and an underscore in one stands between two words.
"""

# After a short Dutch or Nordic word for an audience, these make a compound such as "damskor".
_COMPOUND = (
    r"(skor?|kläder|klær|tøj|mode|jack\w+|jakke\w*|byxor|bukse\w*|tröj\w+|skjort\w+|väsk\w+|klock\w+|cykel|cyklar|"
    r"schoen\w*|kleding|jas\w*|broek\w*|trui\w*|shirts?|overhemd\w*|horloge\w*|tas\w*|fiets\w*|sokken|laars|laarzen)"
)

# These seldom mean anything else, so they count in titles too.
MEN = rf"""mens? menswear gents gentlem[ae]n gentlemens herren\w* männer\w* hommes? hombres? caballeros? uomo
    uomini heren heren{_COMPOUND} herre?{_COMPOUND} homem homens masculin[oa]s? męsk\w+ mężczyzn\w* pánsk\w+ miesten
    miehet férfi erkek bărbați barbati vyrams vyrišk\w+ мужск\w+ мужчин\w* чоловіч\w+ чоловік\w* мъжк\w+ αν[δτ]ρικ\w+
    \w*(メンズ|紳士|男性|男士|男装|男裝|男鞋|男款|남성|남자)\w* \w*(رجالي|رجال)\w* ל?גברים"""
WOMEN = rf"""womens? womenswear ladies ladieswear wmns damen\w* frauen\w* femmes? mujer(es)? señoras? damas
    dames\w* dame?{_COMPOUND} mulher(es)? feminin[oa]s? femenin[oa]s? damsk(i|a|ie) kobiet\w*
    dámsk\w+ naisten naiset női kad[ıi]n femei moterims moterišk\w+ женск\w+ женщин\w* жіноч\w+ жін(ок|кам) дамск\w+
    γυναικε\w+ \w*(レディース|婦人|女性|女士|女装|女裝|女鞋|女款|여성|여자)\w* \w*(نسائي|نساء)\w* ל?נשים"""
BOYS = r"""boys jungen\w* garçons? jongens\w* meninos? pojk(e|ar) chłop(ięc\w+|ców) мальчик\w+ хлопчик\w+
    \w*(ボーイズ|男の子|男童|남아)\w*"""
GIRLS = r"""girls mädchen\w* filles niñas? bambin[ae] meisjes\w* meninas? flick(a|or) dziewcz\w+ девоч\w+ дівчат\w*
    \w*(ガールズ|女の子|女童|여아)\w*"""
CHILDREN = rf"""kids kidswear childrens? childrenswear toddlers? infants? newborn youth kinder\w* enfants? niños
    infantil(es)? bambini crianças? barne?{_COMPOUND} børn\w* dziec\w+ dětsk\w+ gyerek\w* çocuk copii vaikams детск\w+
    детей детям дитяч\w+ дітей παιδικ\w+ \w*(キッズ|子供|子ども|儿童|兒童|童装|童裝|童鞋|아동|키즈)\w*
    \w*أطفال ל?ילדים"""
UNISEX = r"uniss?ex[eo]? унисекс унісекс \w*(ユニセックス|男女|남녀)\w*"
MEANINGS = {"men": MEN, "women": WOMEN, "boys": BOYS, "girls": GIRLS, "kids": CHILDREN, "unisex": UNISEX}

# These are also names, or words of another language. They count in a category, and as the whole of a tag.
IN_CATEGORIES = {
    "men": "herr herre mannen heer",
    "women": "lady donna donne vrouwen kvinnor kvinner kvinder",
    "kids": "baby babies bébés? bebés? bambino niño child boy girl",
}
# These count only as the whole of a category's name or of a tag: "Man" is also half of a superhero.
AS_WHOLE_NAMES = {
    "men": "man mann män menn mænd male männlich masculin maschile 男",
    "women": "woman frau dam dame dama female weiblich féminin femminile 女",
    "girls": "fille",
}
# The first word counts anywhere in a file that also has the second, since that shows which language it is in.
WITH_COMPANION = [
    ("donna", "uomo", "women"),
    ("dam|dame", "herr|herre", "women"),
    ("herr|herre", "dam|dame", "men"),
    ("barn", "dam|herr|herre", "kids"),
    ("lasten|lapset", "naisten|miesten|naiset|miehet", "kids"),
]
# These are replaced before any other word is looked for.
REWORDED = {
    r"""x_men mad_men donna_karan (jeux?_de|notre)_dames? lady_(grey|gaga) herr_der herren(haus|berg|chiemsee)\w*
    damen(brett|spiel)\w* frauen(kirche|manteltee) kinder_(bueno|surprise|joy|chocolate)
    baby_(blue|pink|alpaca|spinach) youth_(serum|cream|dew) (spice|golden|gilmore)_girls beach_boys""": "",
    r"\w*ウィメンズ\w*": "women",
    "for_him": "men",
    "for_her (da|per|moda)_donna": "women",
    "kid_s": "kids",
    "erkek_(çocuk|bebek)": "boys",
    "k[ıi]z_(çocuk|bebek)": "girls",
}

# What is filed under one of these names is a suggestion for a present, and may be anything.
GIFTS = (
    r"gifts? gifting geschenk\w* cadeaux? regal(os?|i) presentes подар\w+ (father|mother|valentine|women)s?_(s_)?day"
)
# These are goods that are made for men or for women, beside the clothes that apps/catalog/kinds.py knows.
GENDERED_GOODS = r"""apparel cloth(es|ing) \w+wear fashion suits? wetsuits? jerseys? helmets? goggles? skis? snowboards?
    bindings? bikes? bicycles? saddles? perfumes? fragrances? parfums? \w*(kleid|schuh|stiefel|jacke|hose|hemd|bluse)\w*
    mäntel mantel röcke mode vêtements? chaussures? bottes? robes? jupes? vestes? manteaux? chemises? pantalons?
    ropa calzado zapat\w+ botas? vestidos? faldas? camis\w+ chaquetas? pantalon(es|i) abbigliamento scarp[ae]
    stival\w+ giacc\w+ camici[ae] magli\w+ abit[oi] \w*(kleding|schoen|broek|jurk)\w* jas(sen)? roupas? sapatos? calç\w+
    \w*kläder skor buty odzież одежд\w+ обув\w+ плать\w+ куртк\w+ \w*(服|靴|鞋|シャツ|신발|의류)\w*"""
GENDERLESS_GOODS = r"""toners? serums? creams? lotions? cleansers? masks? shampoos? conditioners? soaps? oils? skin
    skincare beauty cosmetics? teas? coffees? foods? vitamins? supplements? books? cables? adapters? connectors?"""
