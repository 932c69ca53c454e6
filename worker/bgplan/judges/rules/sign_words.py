"""The words for damage and for its end. The set's own name has become "room" or 방 by the time that they are sought."""

import re

from bgplan.judges.rules.conditions import BLACKOUT, BURNT, CLEANED, ON_FIRE, POWER_BACK, REPAIRED

_SET = r"(?:rooms?|place|house|building|walls?|roof|ceiling|floor|everything)"
_IS = r"(?: (?:is|are|has|have|been|lies|stands|now|already|still|\w+ly))*"
_EXPLOSIVE = r"(?:boiler|furnace|stove|generator|engine|reactor|tank|gas(?: main)?|bomb|grenade|dynamite|charge)s?"
# "Explodes with laughter" and "ablaze with colour" are figures of speech.
_LITERAL = r"(?! (?:with|in|into) (?!a (?:roar|bang|flash|fireball)|flames|fire)| hot| between| bright)"
_UNOWNED = r"(?! of (?:his|her|their|an?|\w+'s) )"  # the wreckage of her marriage
_KOREAN_SET = r"(?:방|집|건물|커튼|지붕)"
_KOREAN_END = r"[가-힣]*(?: 있[가-힣]+)?"

# These say by themselves what they happen to.
_WHOLE = {
    BURNT: rf"\b(?:{_SET}{_IS} (?:catches fire and )?burn(?:s|t|ed) (?:out|down|to (?:the ground|ash|a shell))"
    rf"|(?:charred|blackened|scorched|smou?ldering|burn(?:t|ed)) (?:{_SET}|ruins?|beams?|timbers?){_UNOWNED}"
    rf"|(?:fire|blaze)(?: has)? (?:guts|gutted|destroy(?:s|ed)) the {_SET}|burns (?:down )?the {_SET} (?:down|to))\b"
    r"|그을린 (?:벽|천장|기둥)",
    ON_FIRE: rf"\b(?:{_SET}{_IS} (?:on fire|ablaze|alight|burning|burns|(?:engulfed |goes up )?in flames){_LITERAL}"
    rf"|burning {_SET}|(?:flames|fire) (?:climb|spread|engulf|consume|race|rip|tear|sweep|run)s?"
    rf"(?:\.|$|(?: (?:up|across|through|along|over|to))? the (?:\w+ )?(?:{_SET}|curtains?|panell?ing|shelves))"
    rf"|(?:{_SET}|curtains?) (?:catch(?:es)? fire|bursts? into flames?)"
    r"|fire (?:breaks out|erupts|rages)(?! in the grate)"
    rf"|sets? (?:fire to the {_SET}|the {_SET} (?:alight|ablaze|on fire){_LITERAL}))(?!\w)"
    rf"|{_KOREAN_SET}(?: 안)?에 ?불(?:이 ?(?:붙|난|났)|을 ?(?:지른|질러))"
    rf"|{_KOREAN_SET}[이가은는] ?불(?:탄다|타고|타오)|화재가 ?(?:발생|난다|일어)"
    r"|(?:불길|화염)(?:이 ?(?:\w+ )?(?:치솟|번지|번진|솟|덮|삼)|에 ?휩싸| (?:속|앞|사이))"
    rf"|(?:불붙은|불타는) (?:{_KOREAN_SET}|벽|천장|기둥|문|선반|가구|책상|\w{{1,2}}장)",
    "wrecked": (
        rf"\b(?:{_SET} (?:is|has been|lies) (?:wrecked|destroyed|torn apart|turned over|in ruins)"
        r"|overturned furniture|furniture (?:is )?overturned"
        rf"|(?:{_EXPLOSIVE}|{_SET}) (?:explodes?|blows? up|detonates?)\b{_LITERAL}|(?:bomb|grenade) goes off"
        rf"|(?:explosion|blast) (?:rips|tears|levels|destroys|wrecks|guts)(?: through| apart)? the {_SET}"
        r"|(?<!\bher )(?<!\bhis )(?<!\btheir )(?:walls?|roof|ceiling|building) (?:has |have )?"
        rf"(?:collapse[sd]?|cave[sd]? in|comes? (?:crashing )?down){_LITERAL}"
        rf"|(?:collapsed|caved-in) (?:walls?|roof|ceiling)|(?:ransacks|trashes|wrecks|smashes up) the {_SET}"
        r"|(?:rubble|debris|wreckage) (?:covers?|litters?|buries|everywhere|(?:is |lies )?(?:strewn|scattered))"
        r"|(?:strewn|littered|covered|buried) (?:with|in|under) (?:rubble|debris|wreckage)|reduced to rubble"
        rf"|(?:amid|among|through|heaps? of|piles? of) (?:the )?(?:rubble|wreckage){_UNOWNED}"
        r"|fallen (?:ceiling|roof|beams))\b"
        r"|(?:보일러|가스통?|폭탄|수류탄|탱크|엔진|발전기|건물|(?<![가-힣])방)[이가] ?(?:폭발|터[진져졌])"
        r"|(?<![가-힣])(?:천장|외?벽|지붕|건물)[이가] ?(?:\w{1,4} )?(?:무너|내려앉|주저앉|붕괴|뚫[리린려]|부서[지진져])"
        r"|(?:무너진|무너져 ?내린|내려앉은|뚫린|부서진) ?(?:천장|벽|지붕)"
        r"|잔해(?:(?:가|로|들이) ?(?:뒤?덮|널|흩어|가득|쌓)| ?(?:더미|위|속|사이))"
    ),
    "flooded": (
        rf"\b(?:floodwater|(?:ankle|knee|waist)[ -]deep (?:in )?water|water (?:floods|fills|covers) the {_SET})\b"
        r"|(?:방|집|건물|바닥|무릎|발목|허리)(?:에|까지) 물이 ?차오"
    ),
    "bloodstained": (
        r"\b(?:pools? of blood|blood[ -]?(?:stained|spattered|soaked) (?:floor|wall|carpet|room)s?"
        r"|blood (?:\w+ ){0,2}(?:on|across|over) the (?:floor|wall|carpet|tile)s?)\b"
        r"|피 ?웅덩이|(?<![가-힣])(?:바닥|벽)[^.]{0,12}(?:핏자국|혈흔|(?<![가-힣])피가 )"
    ),
    "broken_window": (
        r"\b(?:(?:shattered|smashed|broken) (?:\w+ )?windows?|windows? (?:shatters?|explodes?|is smashed)"
        r"|(?:smashes|shatters|breaks) (?:the|a) window)\b"
        r"|깨진 ?(?:유리)?창|창문?을 ?(?:깨|깬|부순|박살)|창(?:문|유리)?[이가] ?(?:깨(?!끗)|박살|산산)"
    ),
    "emptied": (
        r"\b(?:furniture is gone|emptied of (?:all |its )*furniture)\b"
        r"|(?:가구|집기|짐(?=이 ?(?:모두|다) ))[이가] ?(?:모두 |다 )?(?:빠진|빠져|사라진)"
    ),
    BLACKOUT: (
        r"\b(?:power (?:is |goes )?(?:out|cut|failure|outage)|(?:in the|in a) blackout(?! \w))\b"
        r"|(?<![가-힣])정전(?:된|이|으로|되)|전기가 ?(?:나간|끊)"
    ),
    POWER_BACK: (
        r"\b(?:lights?|power) (?:comes?|is|are|flickers?) back\b|\bpower (?:returns|is restored)"
        r"|(?:전기가|불이) ?(?:다시 ?)?들어[오온와]"
    ),
    REPAIRED: r"\brepairs (?:are|have been) (?:done|finished|completed?)\b|공사(?:가 ?끝[난났]|를 ?마[친쳤])",
}
# These count only beside a word for the set or its fabric. A person may be burnt out, and a mended watch mends no room.
_BESIDE_THE_SET = {
    BURNT: r"\b(?:burn(?:t|ed)[ -](?:out|down)|gutted|charred|after the fire)\b"
    r"|(?:불에 ?(?:탄|타 ?버[린렸])|불탄(?!다)|타 ?버[린렸]|잿더미(?:[가로] ?(?:된|되|변))?|(?<![가-힣])전소"
    rf"|(?:새?까맣|검)게 (?:탄|타 ?버[린렸]|그을)|화재 ?(?:후|뒤)){_KOREAN_END}",
    ON_FIRE: rf"불바다(?:가 ?[된되])?{_KOREAN_END}",
    "wrecked": r"\b(?:ransacked|trashed|vandali[sz]ed|in (?:a )?shambles|after the (?:explosion|earthquake))\b"
    r"|(?:(?:난장판|쑥대밭|엉망진창)(?:이 ?[된되])?|(?:엉망이|폐허가) ?[된되]|초토화|어질러진|뒤엎어진"
    r"|폭발 ?(?:후|뒤|직후))" + _KOREAN_END,
    "flooded": r"\bflooded\b(?! (?:with|by|in) (?!\w* ?water))"
    rf"|(?:(?<![가-힣])물바다(?:가 ?[된되])?|침수|물에 ?잠[긴겼겨]){_KOREAN_END}",
    "bloodstained": rf"피바다(?:가 ?[된되])?{_KOREAN_END}",
    "emptied": r"\bstripped bare\b",
    REPAIRED: r"\b(?:rebuilt|repaired|restored|mended|renovated|refurbished|reglazed|good as new"
    r"|back to (?:normal|how it was))\b"
    r"|(?:(?:수리|복구|보수|재건|리모델링)(?:된|한|됐|되었|되어|했|[를을] ?마[친쳤]|[가이] ?끝[난났])"
    r"|고[친쳤]|고쳐[진져졌]|새로 ?(?:단장|지은|지어|도배)"
    rf"|(?:예전|원래|이전) ?(?:모습(?:으로|을| 그대로)|대로) ?(?:돌아|되찾)){_KOREAN_END}",
    CLEANED: r"\b(?:cleaned|tidied|scrubbed|mopped|spotless|back in order)\b"
    rf"|(?:말끔|깨끗)(?:히|이|하게) ?(?:치[워운우]|정리|정돈|닦|청소){_KOREAN_END}",
}
WHOLE = {name: re.compile(words) for name, words in _WHOLE.items()}
BESIDE_THE_SET = {name: re.compile(words) for name, words in _BESIDE_THE_SET.items()}

FABRIC = re.compile(
    rf"{_SET}|windows?|shelves|beams|damage|counter|interior|furniture|shell|ruins?"
    r"|(?:방|집|건물|천장|벽|기둥|지붕|창문|유리창|바닥|내부|안|실내|전체|가구)(?:[이가은는을를도의에]|에서|으?로|이?다)?"
)
# Every sign holds one of these, and few other sentences do.
ANY = re.compile(
    r"burn|charred|black(?:ened|out)|scorch|smou?ld|fire|blaze|gutted|flame|alight|wreck|destroy|torn apart"
    r"|turned over|ruins|explo|blows? up|deton"
    r"|goes off|blast|collaps|cave|comes? (?:crashing )?down|ransack|trash|smash|rubble|debris|fallen|flood|water|blood"
    r"|(?:shatter|smash|bro|break).*window"
    r"|windows? shatter|furniture|power|lights? \w+ back|back (?:to normal|to how|in order)"
    r"|repair|vandal|shambles|earthquake|stripped|rebuilt|restored|mended|renovated"
    r"|refurbished|reglazed|as new|cleaned|tidied|scrubbed|mopped|spotless"
    r"|[불탄타폭터잔물피핏혈창잿뚫]|그을|화염|화재|무너|앉|붕괴|부서|빠[진져]|사라진"
    r"|전[기소]|정전|공사|난장|쑥대|엉망|폐허|초토|어질러|뒤엎|침수|수리|복구|보수|재건"
    r"|리모델|고[친쳤쳐]|새로|돌아|되찾|말끔|깨끗"
)

# Words before a sign, and after it, by which it does not happen here and now.
NOT_SO = re.compile(
    r"\b(?:no|not|never|before|if|unless|like|as though|will|would|could|might|may|almost|nearly|about to|threatens?"
    r"|photo\w*|picture|painting|through the window|in the distance|across the street|outside"
    r"|on the (?:tv|screen|monitor|news|radio))\b[^.]{0,40}$|n't\b[^.]{0,30}$"
    r"|(?:사진|화면|그림) ?속|창밖|창 너머|멀리|건너편|마치"
)
NOT_SO_AFTER = re.compile(
    r"[가-힣]*?(?:다면|[이가] 될|다고|다는|다며|라고|라는)|[가-힣]* ?(?:않|못|듯|것 ?(?:같|처럼)|뻔|같[은다이])"
    r"|[가-힣]*처럼|[^.,;]{0,30}\b(?:in the distance|across (?:the street|town)|next door"
    r"|on the (?:tv|screen|monitor|news))"
)
# A sentence that is speech, hearsay, memory or about someone's feelings.
NOT_SHOWN = re.compile(
    r"\?|\b(?:i|you|my|your|our|me|says?|said|tells?|told|explains?|describes?|mentions?|reports?|warns?|asks?"
    r"|(?:talk|speak|read|think|dream|hear)(?:s|ing)? (?:of|about|that|how)|remembers?|recalls?|imagines?|fears?|feels?"
    r"|seems?|rumou?rs?|headline|ago|last (?:year|month|week)|used to|in (?:his|her|their) (?:mind|head|dream))\b"
    r"|(?:요|니다|니까|[았었했났졌탔갔왔됐렸](?:어|대|지|네|냐|니)|잖아|거든|더라|[이거]야|죠)[.!…~]*$"
    r"|(?<![가-힣])(?:마음|가슴|머릿속|속[이은에]|심장|인생|관계|분노|질투|기분|눈(?:동자|빛|에|가))"
    r"|뉴스|소문|소식|얘기|이야기|말한다|떠올|기억|상상|작년|년 ?전"
)
