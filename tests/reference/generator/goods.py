"""Templates for goods. Every player has a `purse`, and the `bank` is shared."""

from reference.generator.grammar import add

add("good", "{wood|ore|gold}", "{first|last}(goods)", "(wood if {truth} else ore)")
add("purse", "bank", "{player}.purse", "purse[p1]")
add("purse", "purse", needs="me", weight=2)
add("account", "{purse}", "{player}")

add("bundle", "(1 {wood|ore|gold})", "({1|2} wood {0|1|2} ore)", "{purse}", weight=2)
add("bundle", "toll({piece})", needs="defined", weight=2)
add(
    "bundle",
    "{piece}.fee",
    "(({small}) {wood|ore|gold})",
    "({bundle} {+|-} {bundle})",
    "({bundle} {+|-} {good})",
    "({small} * {bundle})",
    "({bundle} / 2)",
    "({small} * {goods|[wood, ore]})",
    "sum({pieces}.{fee|crop})",
    "(sum({bundle+} for $piece in {pieces}) + 0 wood)",
    "({bundle} if {truth} else {bundle})",
    "{min|max}({bundle}, {bundle})",
    "{kitty}",
)
add(
    "number",
    "{bundle}.{count|wood|gold}",
    "{bundle}[{good}]",
    "{sum|max}({bundle})",
    "{player}.{wood|ore}",
    "sum({players}.ore)",
    "count($good for $good in {bundle})",
    "{piece}.fee[{piece}.crop]",
    needs="goods",
)
add("number", "({wood|ore|gold} + 0)", needs="goods me")
add(
    "truth",
    "({bundle} {>=|<=|==|!=} {bundle})",
    "({good} in {bundle})",
    "(not {bundle})",
    "({piece}.crop == {good})",
    needs="goods",
)
add(
    "truth",
    "affords({bundle})",
    "({wood|ore} {>=|==} {small})",
    "(wood {==|!=|>} ore)",
    needs="goods me",
)

add(
    "step",
    "- gain: {bundle}",
    "- gain: {good}{| from bank}",
    "- gain: {bundle} from {account}",
    "- gain({bundle}, {account})",
    "- gain: {bundle} from {account} to {account}",
    "- if affords(1 wood): pay(1 wood)",
    "- {wood|ore} = {small}",
    "- choose: $good from {bundle}, if possible\n- gain: $good",
    "- choose: $good from goods",
    "- choose: up to {small} {|different |alike }$bundle from {bundle}\n- gain: $bundle",
    "- choose: {small} {|different |alike }$bundle from {bundle}"
    " where {truth it=good}, if possible",
    "- choose: 1 to 2 {|different }$bundle from {goods|[wood, gold]}\n- gain: $bundle",
    needs="goods me",
    weight=1.5,
)
add(
    "step",
    "- gain: {bundle} to {account}",
    "- let $bundle = {bundle}",
    "- var $kitty = {bundle}\n- $kitty {+=|-=} {bundle}",
    "- {kitty} {=|+=|-=} {bundle}",
    "- for $good in {bundle}:\n    {steps+}",
    needs="goods",
    local=True,
)
add(
    "step",
    "- {purse} {=|+=|-=} {bundle}",
    "- {players}.purse = {none|1 wood 1 gold}",
    "- {purse}[{good}] {=|+=} {small}",
    "- {bank|p1|players}.{wood|gold} {=|+=} {small}",
    "- purse *= {0|1|2}",
    "- reset: {purse|bank}",
    needs="goods",
    weight=0.4,
)
add(
    "step",
    "- pay: {bundle}",
    "- pay: {good}",
    "- pay: {bundle} to {account}",
    "- pay: {bundle} from {purse}{| to me}",
    "- choose: {2|1 to 2|2 or more} {|different |alike }$bundle from purse\n- pay: $bundle",
    needs="goods early",
    weight=3,
)
add(
    "step",
    "- trade:\n    goods: purse\n    with: {players}\n    most: {1|2}\n    rounds: {1|2|3}",
    "- trade: purse with others",
    needs="goods early",
    ends_move=True,
    weight=2,
)
