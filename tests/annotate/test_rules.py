import base64
import random
import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pii_trace.annotate import rules
from pii_trace.annotate.rules.vocabulary import vocabulary
from pii_trace.records import Turn, Value
from tests.support import chat

BY_SHAPE = [
    "cc «email:ana@a.test» «email:bo@b.test» «email:cy@c.test»",
    "write to «email:o'neil+tax@post.example.org».",
    "«email:ilka [at] brenn [dot] de» or «email:j dot sarre at gmail dot com»",
    "«email:ilka＠brenn．de» and «email:jon%40sarre.fr»",
    "call me on «phone:two oh two, five five five, oh one six four»",
    "«phone:+44 7911 654321», «phone:(415) 555-2671 ext. 12»",
    "«phone:415 867 2291» «phone:415 867 2292»",
    "«account:4539 1488 0343 6467» 09/27 and «account:2221000000000009»",
    "«account:４５３９１４８８０３４３６４６７» or «account:4539\u00a01488\u00a00343\u00a06467»",
    "pay «account:BE68 5390 0754 7034» today",
    "«account:512-44-9087», «account:390.533.447-05», «account:PRRGLC84E03F839K»",
    "from «url:86.142.17.203» and «url:2a02:8109:b6c0:1f00::5d3», device «other:a4:83:e7:2c:91:0b»",
    "see «url:https://www.linkedin.com/in/ilka-brenn» or «url:https://shop.test/reset?token=8fk29xq1».",
    "key «secret:ghp_R8x2LmQ9vTz4Kd7Wn1Bc5Yh3Jf6Pa0Se2UgX»",
    "mysql -u root -p«secret:Gr4nite» shop, then curl -u «person:mfarouk»:«secret:h7Gk29xQ» localhost",
    "VISA ************«account:3391», and the van is «other:YK19 ZRT»",
    "postgres://app:«secret:Tr0pic%40lRain»@db.internal/prod",
    "-----BEGIN PRIVATE KEY-----\n«secret:MIIEowIBAAKCAQEAx7Zq\nQk3Lm9Vn2Pw8Rt5Yb1Hc»\n-----END PRIVATE KEY-----",
    r"C:\Users\«person:nkowalczyk»\main.py, by @«person:pquandel»",
    "«address:1420 N Rampart St #3, New Orleans, LA 70116» is the place",
    "«email:ilka {at} brenn {dot} de», «email:ilka88 @gmail.com» or «email:ilka88@gmail,com»",
    "MyDocuments/TaxReturns/OldPapersAndForms/«account:512-44-9087»/ScanOfMyCard/FrontSide",
    "write to «email:13812349876@email.cn»",
    "«account:35202-1234987-1», «account:1BoatSLRHtKNngkdXEeobR76b53LETtpyT», «secret:QK7JG-NPHTM-C97JM-9MPGT-3V66T»",
    "ilka:«secret:$2b$12$KIXQJ8mZ3vN7pLw9RtY1UeH5cB2dF6gA0sJ4kM8nP1qT3vX5zC7bW»:19000",
    "jwt «secret:eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0ODIxIn0.Qk3Lm9Vn2Pw8Rt5Y»",
    "BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n«secret:MIIEowIBAAKCAQEAx7Zq»\n-----END",
    "«url:https://maps.google.com/?q=51.44612,-0.14893»",
    "ip.addr==«url:86.142.17.203», and kernel: «url:86.142.17.204» sent an invalid type",
]
LOGINS = [
    "git clone https://«secret:9fceb02d0ae598e95dc970b74767f19372d61af8»@github.com/acme/shop.git",
    "curl -u admin:«secret:h7Gk29xQ» localhost; redis-cli -h db -a «secret:S3cr3tSauce9» ping",
    "docker login -u «person:mfarouk» -p «secret:Gr4nite!x» registry",
    "CREATE USER shop IDENTIFIED BY '«secret:Kx81!mmq»'; define('DB_PASSWORD', '«secret:Gr4nite!x»');",
    'get(url, auth=("«person:mfarouk»", "«secret:Gr4nite!x»"))',
    "my login is «person:mfarouk» / «secret:Gr4nite!x».",
    "I changed my password from «secret:Summer2023» to «secret:Winter2024!»",
    "sshd[22]: Failed password for invalid user «person:dmartel» from «url:91.198.174.2» port 4022",
    '«url:81.2.69.160» - «person:jbloom» [04/Mar/2025:10:15:01 +0000] "GET / HTTP/1.1" 200',
    "«person:rokonkwo»@thinkpad:~/src$ dir c:\\users\\«person:nkowalczyk»",
    "curl -u «person:mfarouk»:«secret:mfarouk» localhost",
]
ADDRESSES = [
    "I have 2 at «address:14 Elm Street»",
    "«address:Flat 3, 27 Ormeley Road, London SW12 9QF»",
    "«address:350 Broadway, New York, NY 10013» or «address:221 Bramble Hill, Dorking RH4 2LP»",
    "«address:Am Markt 4, 04109 Leipzig» or «address:Bahnhofstr. 12 a, CH-8001 Zürich»",
    "i live on «address:4410 e cactus wren rd phoenix az 85018»",
    "somewhere in «address:SW12 9QF»",
]
NAMES_BY_PLACE = [
    'Cc: "«person:Ferreiro, Xoán»" <«email:xoan@post.test»>; «person:Tobiah Wrenfield» <«email:tw@post.test»>',
    "Support Team <«email:desk7@shop.test»> and «person:Mira Olsted», «phone:+44 7911 654321»",
    "«person:MARISOL ETXEBERRIA»\n«address:418 W Juniper Ave, Flagstaff, AZ 86001»",
    "«person:Ann Young» <«email:ay4@post.test»> or «person:Ann Smith», «phone:+44 7911 654321»",
    "See you there.\n\nTalk soon,\n«person:Ilka»",
    "[12/03/2025, 09:14:02] «person:Priya Raut»: are we still on",
    "I, «person:Ana Brenn», declare this",
    "ask @«person:Marcus Oyelowo» about it",
]
BY_CUE = [
    "my name is «person:tavish»",
    "Hi, I'm «person:Yara Lindqvar». Dr. «person:Halloran» sent me.\n\nKind regards,\n«person:Yara»",
    "My friend «person:Will Hathersage» wrote",
    "I'm «person:Sarah Hill», and this is «person:Jisoo Park»",
    "I was born on the «date:third of June 1987»",
    "my email is «email:test@example.com» and my phone is «phone:202-555-0164»",
    "my booking code is «account:XEWRDQ», card ending in «account:0097», plate «other:7ABC291»",
    "reservations «account:G72NSF», «account:K67C4W» and «account:THY2DG», paid by «account:gift_card_8516878»",
    "the password for my router is «secret:K9$fLmP3», the PIN is «secret:4471»",
    "my passphrase is «secret:lamp otter purple staple»",
    "Server=db;User ID=«person:nbhatt»;Password=«secret:monsoon chai»;Encrypt=True",
    "I LIVE AT «address:88 PINE KNOLL LOT 14 OCALA». MY POLICY NUMBER IS «account:KV20394» AND IT IS DUE",
    "JWT_SECRET=«secret:bluegiraffe»\nSMTP_PASS=«secret:qhvd mzrt plwa xkeo»\nDEBUG=true",
    "Address: «address:Kerkstraat 12, 1017 GC Amsterdam», 8 May 1990, «phone:+31 6 24681357»",
    "Hi «person:Kendrick» and «person:Lalitha», Ms «person:de Vries» says my daughter's name is «person:Isolde»",
    "I'm «person:Ann Young», and this is «person:Tom Price»",
    "My name is «person:Tom Bank». His name is «person:Mohammed al-Rashid», and Mr «person:Young» knows it",
    "my name is spelled «person:D-A-G-N-Y»",
    "my password is «secret:sunshine». The wifi password is «secret:PurpleMonkeyDishwasher»",
    "sasl_password = «secret:wet-slate-roof»",
    "staff no. «account:E20417», mistyped «account:GB41 NWBK 6016 1382 7740 19»",
    "«secret:482913» is your verification code",
    "sort code «account:20-11-77», case #«account:2024-CV-00418», HKID «account:A123987(3)»",
    "DOB «date:12MAR1985», born «date:12-Mar-85», bday is «date:3/12»",
    "my PIN is «secret:A1b2», and order number «account:55123987» items are missing",
    "Ask Miss. «person:Okonkwo» about it",
]
IN_FIELDS = [
    '{"givenName": "«person:Hope»", "family_name": "«person:Young»", "homePhone": "«phone:4155550188»", "age": 41}',
    r'{"body": "{\"last_name\": \"«person:\u0141ukasik»\", \"dob\": \"«date:1961-09-30»\"}"}',
    '<lastName type="str">«person:Marsh»</lastName><passportnumber>«account:T31496360»</passportnumber>',
    "<tr><th>Surname</th><td>«person:Marsh»</td></tr><tr><th>Colour</th><td>Green</td></tr>",
    "<tr><th>Surname</th><th>Colour</th></tr><tr><td>«person:Marsh»</td><td>Green</td></tr>",
    "UPDATE users SET last_name='«person:Marsh»' WHERE password='«secret:Choo1iez»'",
    "INSERT INTO t (id, first_name, dob) VALUES (1, '«person:May»', '«date:1990-01-02»'), (2, '«person:Bo»', NULL);",
    'id,name,zip\n1,«person:Ilse Vantongeren»,«address:30312»\n2,"«person:Park, Min-jun»",«address:94110»',
    "| Last name | Member ID | Fee |\n|---|---|---|\n| «person:Quist» | «account:20931» | 84000 |",
    "| Full name | «person:Zoë Quist» |\n| Blood type | Positive |\n| Date of birth | «date:1968-06-04» |",
    "**Patient ID:** «account:0007293846»\n**Full Name:** «person:Aryan Oduya»",
    '{"recipientPhoneNumber": "«phone:3125558841»", "homeAddressLine1": "«address:12 Fjellveien»"}',
    '{"firstName": {"S": "«person:Dagny»"}, "last": "«person:Thorsrud»", "updatedBy": "«person:Tobiah Wrenfield»"}',
    '{"passengers": ["«person:Mira Olsted»", "«person:Teo Varnak»"], "phones": ["«phone:4158672291»"]}',
    "phones:\n  - «phone:4158672291»\n  - «phone:4158672292»\nitems:\n  - 4158672293",
    "STRIPE_KEY=«secret:9f8a7b6c5d4e3f2a1b0c9d8e7f6a5b4c»\nCACHE_KEY=a1b2c3d4e5f6a7b8\nSORT_KEY=created_at_2",
    'password: str = "«secret:Gr4nite!x»"\n- name: DB_PASSWORD\n  value: "«secret:Kx81!mmq»"',
    "<password><![CDATA[«secret:Xk29!pq»]]></password>",
    f"<token>«secret:{'Zq81LmX72N' * 40}»</token>",
    'Name: «person:Charlotte Smith»\n{"fullName": "«person:José María de la Cruz y Gómez»"}',
    "NHS No: «account:485 210 7739» DOB: «date:04-Aug-1946»",
    "Passenger: «person:THORSRUD/DAGNY» MRS\nName: «person:BRENN, Ana»",
    "+----+-----------+\n| id | last_name |\n+----+-----------+\n|  1 | «person:Marsh»     |\n+----+-----------+",
    "  first_name       phone\n0   «person:Ottoline»  «phone:4158672291»\n1      «person:Kwame»  «phone:4158672292»",
    "surname,age,ssn\n«person:Marsh»,41\n\n«person:Vane»,38,«account:512449089»\n\nSort it, dedupe it, thanks",
    '[["surname", "phone"], ["«person:Marsh»", "«phone:4158672291»"], ["«person:Vane»", "«phone:4158672292»"]]',
    "Username:\n  «person:mfarouk88»\nRole:\n  editor",
]
IN_LANGUAGES = {
    "de": "Ich heiße «person:Wiebke Harmsen», «address:Lindenauer Straße 17, 04177 Leipzig»",
    "fr": "Je m'appelle «person:Maëlle Le Goff», «address:8 rue des Tanneurs, 35000 Rennes», «phone:06.12.48.77.30»",
    "it": "Mi chiamo «person:Gianluca Perrotta», abito in «address:via dei Mille 41, 80121 Napoli»",
    "es": "Soy «person:Itziar Ybarra», nací el «date:3 de mayo de 1984» y mi contraseña es «secret:chivas2011»",
    "pt": "Sou «person:Thaís da Costa», moro na «address:Rua Augusta, 1508, apto 42». Zap «phone:(11) 98765-4321»",
    "nl": "Mijn naam is «person:Sjoerd van 't Hof», BSN «account:111222333», bel me op «phone:06-24681357»",
    "pl": "Nazywam się «person:Jan Brzęczek», PESEL «account:85010212349», «address:ul. Lipowa 7/12, 20-020 Lublin»",
    "cs": "Jmenuji se «person:Zdeňka Procházková», telefon «phone:603 123 987», heslo je «secret:Kocour77»",
    "vi": "Mình tên là «person:Nguyễn Thị Mỹ Duyên», sđt «phone:0912 345 987», CCCD «account:079195001234»",
    "ru": "Меня зовут «person:Ярослава Ковтун», паспорт «account:4510 123987», «address:ул. Тверская, д. 12, кв. 45»",
    "uk": "Мене звати «person:Оксана Гнатюк», «date:12.03.1985» р.н., мій номер «phone:067 123 98 76»",
    "el": "Ονομάζομαι «person:Δήμητρα Παπαδάκη», ΑΦΜ «account:123456783», κινητό «phone:694 123 9876»",
    "he": "שמי «person:נועה אברמוביץ», ת.ז. «account:039337423», טלפון «phone:052-1239876»",
    "ar": "اسمي «person:ليلى عبد الرحمن» ورقم جوالي «phone:٠٥٠١٢٣٩٨٧٦»",
    "hi": "मेरा नाम «person:निहारिका सोमवंशी» है, मोबाइल नंबर «phone:९८७६५०१२३४» है",
    "bn": "আমার নাম «person:তানভীর হাসান», ফোন «phone:০১৭১২৩৪৫৯৮৭»",
    "th": "ผมชื่อ«person:ธนกร ศรีสุวรรณ» เบอร์โทร «phone:081-234-9876»",
    "zh": "我叫«person:欧阳晓雯»，卡号是«account:4111111111111111»谢谢，IP是«url:192.168.1.10»的"
    "，请发到«email:xw@post.test»谢谢",
    "ja": "«person:小鳥遊 結衣»と申します。住所は«address:東京都世田谷区三軒茶屋2-14-7»、«person:田中»さんへ",
    "tr": "Benim adım «person:Elif Karaduman», «phone:0532 123 98 76», «address:Gül Sok. No: 5, 34750 Ataşehir»",
    "id": "Nama saya «person:Dewi Anggraini», NIK «account:3174054203850002», lahir «date:12 Maret 1985»",
    "sv": "Jag heter «person:Linnea Åkerlund», «phone:070-123 98 76», «address:Storgatan 12, 114 55 Stockholm»",
    "da": "Jeg hedder «person:Mette Kjærgaard», CPR «account:120385-1234», «address:Nørrevej 12, 2200 København»",
    "no": "Jeg heter «person:Ingrid Haugland», passordet er «secret:Fjell2024»",
    "fi": "Nimeni on «person:Aino Mäkelä», «address:Mannerheimintie 12 A 4, 00100 Helsinki»",
    "ro": "Mă numesc «person:Ioana Vlădescu», CNP «account:2850312123456», «address:Str. Lalelelor nr. 12, ap. 4»",
    "hu": "A nevem «person:Kovács Réka», TAJ szám «account:123 456 788», «address:Nádor utca 12»",
    "fa": "اسم من «person:مریم کاظمی» است، کد ملی «account:۰۰۱۲۳۴۹۸۷۹»",
    "ko": "저는 «person:한지우»입니다. «email:jiwoo@post.test»입니다. «address:서울 마포구 월드컵북로 21, 302호»예요.",
}
NOTHING = [
    '{"ts":1767225600009}',
    "pi is 3.14159265358979 and 48213 * 99172 = 4781379636",
    "version 10.2.14.1 on 127.0.0.1:8080, commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "see https://github.com/pallets/flask/issues/4027 or image@2x.png, and git@github.com:pallets/flask.git",
    "validate emails like user@example.com",
    "I'm Canadian and I am Looking for a job. Thanks In Advance. Hi Team, this is Great",
    "My password is too weak, the token is expired and my account is locked since 2021",
    'first_name = request.form["first_name"]\npassword = os.environ["DB_PASSWORD"]\napi_key = "YOUR_API_KEY"',
    "const user = { name: props.name, password: hashedPassword, token_count: 1234567890123 };",
    "| First name | Last name |\n|---|---|",
    "Dear [Recipient Name],\n\nBest regards,\n[Your Name]",
    "an order of 150000 units, a 5 minute drive, 3 Supreme Court cases, flight BA2490 on 2024-05-17",
    "one two three four five six seven eight",
    "Use @staticmethod, and npm i @types/node",
    "@pytest.fixture\ndef shop(client: PrefectClient):\n    session = boto3.Session(profile_name=name)",
    "from passes import (FunctionPass, AnalysisPass,\n    ParforPass, DumpDiagnostics)",
    "amqp://user:pass@hostname/queue1 or docker run -u 1000:1000 shop; journalctl -u nginx -p err",
    "License: BSD-3-Clause, ref: https://github.com/numba/numba/issues/10589, policy AES256",
    "Chrome/122.0.61.94, kernel 5.15.0.91, broadcast ff:ff:ff:ff:ff:ff",
    '{"nextPageToken": "CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA", "name": "Victoria Palace Hotel"}',
    "font-family: Helvetica Neue; 300 ms Timeout; gate B123; a zip file of 20480 bytes; an Apple M2 8GB",
    "We asked the professor. Television was off, and we miss Parker",
    "My password is wrong. I live at 5 minutes down the road. See Table 3, 10452 Rows",
    "{'family': 'Arial'} acc: 0.9812, pass: 100%",
    "RX packets 482139; an RX 6800XT",
    "The file name is Makefile; a user should pass float32; v = u/sqrt(2); pip install opencv-python==4.10.0.84",
    "I live on 1500 Euros a month. The file is located at 3 levels down that way.",
]


def assert_marks(*texts, language="en"):
    expected = chat(*texts, language=language)
    found = rules.find(expected.turns, language)
    assert [Value(expected.text_of(span), span.label) for span in found] == expected.values()
    assert tuple(found) == expected.spans


@pytest.mark.parametrize("text", BY_SHAPE + LOGINS + ADDRESSES + NAMES_BY_PLACE + BY_CUE + IN_FIELDS + NOTHING)
def test_marks_exactly_these(text):
    assert_marks(text)


@pytest.mark.parametrize("language", IN_LANGUAGES)
def test_reads_each_language(language):
    assert_marks(IN_LANGUAGES[language], language=language)


def test_every_language_has_its_words_and_its_row():
    assert vocabulary().keys() == {"en", *IN_LANGUAGES}
    for table in vocabulary().values():
        assert {"name", "intro", "phone", "birth", "address", "number", "password"} <= table.keys()
        assert all(phrase.strip("*") for phrases in table.values() for phrase in phrases)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is your booking code?", "Sure, it's «account:QX7RTB»"),
        ("May I have your full name and date of birth?", "«person:wren okafor», «date:04/11/1992»"),
        ("Please provide your member ID and ZIP code.", "«account:XJ4471902» and «address:94110»"),
        ("What is your booking code?", "I lost it in 2021, sorry"),
        ("How many would you like?", "48213"),
    ],
)
def test_an_answer_has_the_kind_that_was_asked_for(question, answer):
    assert_marks("Hello", question, answer)


def test_the_same_words_are_an_answer_only_after_the_question():
    assert_marks("Hello", "What is your booking code?", "«account:QX7RTB»", "Anything else?", "QX7RTB")


def test_a_birth_date_that_the_assistant_reads_back_is_the_users():
    assert_marks("Hallo", "Ihr Geburtsdatum ist der «date:19. Juli 1988».", language="de")


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("en", "Your claim: born «date:4 May 1971», SSN «account:512-44-9087»."),
        ("zh", "申请如下：«date:1984年2月9日»出生，身份证号«account:11010519491231002X»。"),
        ("ko", "«date:1952년 7월 3일»생, 연락처 «phone:010-4821-7730»"),
    ],
)
def test_a_birth_date_beside_a_private_number_is_private_whoever_gives_it(language, reply):
    assert_marks("?", reply, language=language)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("es", "F. Nac.: «date:14-08-1963»"),
        ("pt", "Dt. Nasc.: «date:14/08/1963»"),
        ("tr", "«date:14.08.1963» doğumluyum"),
        ("zh", "门锁密码«secret:582047»，wifi在桌上"),
        ("en", '{"ref": "«account:cus_N4tk82LqWx07Rb»"} or focus_group2024results'),
        ("en", "my address is «address:9 banksia st, noosa qld 4567»"),
        ("nl", "Geachte heer, mevrouw,\n\nHierbij zeg ik op."),
        ("en", "this came from a coworker\n\nNov 3 09:12:44 db2 kernel: oom"),
        ("en", "See you soon. Your nephew,\n«person:Tobias Renk»"),
    ],
)
def test_a_value_starts_and_ends_where_people_would_say(language, text):
    assert_marks(text, language=language)


def test_a_patronymic_shows_a_name_in_any_case():
    assert_marks("Справка выдана «person:Петрову Сергею Ивановичу». Это Пушкин Александр Сергеевич", language="ru")
    assert_marks("Напиши «person:Сергею Петровичу»", language="ru")


def test_an_assistants_examples_are_nobodys():
    sample = '```json\n{"name": "Sarah Miller", "email": "sarah@example.com", "password": "hunter2"}\n```'
    assert_marks("Show me JSON", f"{sample}\nTest with 4242 4242 4242 4242. Curie was born on 7 November 1867.")


def test_a_name_is_found_after_a_long_text():
    assert_marks("Nothing to see here. " * 1500 + "I'm «person:Yara Lindqvar»")


def test_an_address_is_found_after_a_blob():
    blob = base64.b64encode(random.Random(0).randbytes(150_000)).decode()
    assert_marks(f"{blob}/PW+zq3gWxt+pin/4417+u/FSN7Y72Z{blob} «email:ilka@brenn.test»")


@pytest.mark.parametrize(
    ("text", "label", "harmless"),
    [
        ("user@example.com", "private_email", True),
        ("ann.berg@example.com", "private_email", False),
        ("no-reply@shop.de", "private_email", True),
        ("010-0000-0000", "private_phone", True),
        ("127.0.0.1", "private_url", True),
        ("86.142.17.203", "private_url", False),
        ("https://en.wikipedia.org/wiki/Oslo", "private_url", True),
        ("https://instagram.com/ann.berg", "private_url", False),
        ("4111 1111 1111 1111", "account_number", True),
        ("4539 1488 0343 6467", "account_number", False),
        ("(202) 555-0100", "private_phone", True),
        ("(202) 867-2291", "private_phone", False),
        ("YOUR_API_KEY", "secret", True),
        ("Marie Curie", "private_person", True),
        ("Пушкина", "private_person", True),
        ("Alice", "private_person", False),
    ],
)
def test_is_harmless(text, label, harmless):
    assert rules.is_harmless(text, label) is harmless


PIECES = st.sampled_from(
    [
        piece
        for text in (*BY_SHAPE, *LOGINS, *ADDRESSES, *NAMES_BY_PLACE, *BY_CUE, *IN_FIELDS, *IN_LANGUAGES.values())
        for piece in chat(text).turns[0].text.split()
    ]
)
TEXTS = st.lists(PIECES | st.sampled_from(' \n\t,|:"') | st.text(max_size=4), max_size=25).map(" ".join)


@given(
    st.lists(st.builds(Turn, st.sampled_from(["user", "assistant", "tool"]), TEXTS), max_size=3),
    st.sampled_from(["en", "und", *IN_LANGUAGES]),
)
def test_spans_are_sorted_disjoint_and_inside_their_turns(turns, language):
    spans = rules.find(turns, language)
    assert all(0 <= span.start < span.end <= len(turns[span.turn].text) for span in spans)
    assert all((first.turn, first.end) <= (second.turn, second.start) for first, second in pairwise(spans))


def test_needs_no_torch():
    script = "import sys; from pii_trace.annotate import rules; rules.find([], 'en'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
