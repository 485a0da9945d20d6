# How an analyst words each kind of question. Model-written.
# [a|b|] is a choice, and {name} a part that the code gives. A line is passed over if a part is None.
# {ask} is one of the openings below, and {tails} the conditions that may come last: "in 2024".

ask:
  - "[|||]"
  - "[||the]"
  - "[what is the|what's the|what was the|what is our|show|show me the|give me]"
  - "[get the|find the|calculate the|list the|i need the|can i see the|could you pull the|display the]"
each:
  - "[by|by|by|per|per|for each|for each|in each] {keys}"
  - "[by|per|for each|broken down by|for every|grouped by|split by] {keys}"
share: ["[percentage|percentage|percent|share|share|proportion|fraction|%]"]
most: ["[highest|most|largest|biggest|greatest]"]
least: ["[lowest|least|smallest]"]

of_the_rows: ["{noun} [of|of|for|from|on] [||the|all] {rows}"]
figure:
  - "{ask} {noun} {each} {tails}"
  - "{ask} {noun} {each} {tails}"
  - "{ask} {noun} {tails} {each}"
  - "how many {rows} [||are there|were there|did we have|do we have|did we get] {each} {tails}"
  - "[how many|how many|count the] {rows} {tails} {each}"
  - "{spent}"
breakdown:
  - "{ask} {adverb} {noun} {rest} {tails}"
  - "{ask} {adverb} {noun} {rest} {tails}"
  - "for each {key}, [show|find|give me] the {noun} {tails}"
  - "[list each|show every|get each] {key} [with its|and the|along with the] {noun} {tails}"
  - "[list|show|] {keys} [along with their|and their|with their] {noun} {tails}"
  - "[break down|split] {noun} by {key} {tails}"
falling: ["[highest first|in descending order|sorted from high to low|largest first]"]
rising: ["[lowest first|in ascending order]"]
top:
  - "[||what are the|who are our|show the|list the|give me the] {end} {number} {keys} by {noun} {tails}"
  - "[||our|find the|get the] {end} {number} {keys} [by|by|in terms of|based on] {noun} {tails}"
  - "[our|the|] {number} {size} {keys} by {noun} {tails}"
  - "which {number} {keys} [had|have] the {most} {tails}"
  - "[list|find|show] the {number} {keys} with the {most} {tails}"
first:
  - "[which|which|what] {key} [has|had|had|got|saw] the {most} {tails}"
  - "[which|what] {key} [has|generated|recorded|brought in|accounts for] the {most} {tails}"
  - "{ask} {key} with the {most} {tails}"
  - "{who} [has|had|got|recorded|brought in] the {most} {tails}"
  - "in which {value} did we have the {most} {tails}"
  - "[our|the|] {place} {size} {key} by {noun} {tails}"
  - "[busiest|most common|most popular|most frequent] {key} [for|of|among] {counted}"
distinct:
  - "{which} {keys} [do {rows} have|are there among {rows}|appear in the {rows}|had {rows}]"
  - "{which} {own} [do we have|are there|do we use|do we work with]"
how_long:
  - "how long does it take on average until a {row} is {done} {each}"
  - "on average, how many days does it take for a {row} to be {done} {each}"
  - "how many days do {rows} take to be {done}, on average {each}"
  - "average time until {rows} are {done}, in days {each}"
list:
  - "[|list|list all|show me|find all|get the|show all] {rows}"
with_columns:
  - "[list|show all|find the|get all] {rows} [along with their|with the|and their|with their] {columns}"
  - "[retrieve|list] {rows}, including {columns}"

share_of_rows:
  - "what {share} of [||the|all|our] {rows} {said} {each}"
  - "what {share} of [||the|all|our] {rows} {said} {each}"
  - "{ask} {share} of {rows} that {said} {each}"
  - "{ask} {share} of {some} {among} {each}"
  - "among the {whole}, what {share} {said}"
  - "of all {whole}, how many {said}, in percent"
share_of_total: ["what {share} of [|our|the] {noun} {tails} [is|was|comes|came] {source}"]
shares_of_the_whole:
  - "{share} of {noun} {each} {tails}"
  - "each {key}'s {share} of {noun} {tails}"
  - "what {share} of {noun} does each {key} account for {tails}"
rate: ["{ask} {noun} rate {each} {tails} [|||||in percent]"]
highest_rate: ["which {key} has the highest {noun} rate {tails}"]

SUB:
  - "{ask} difference in {noun} between {first} and {second} {tails}"
  - "what is the difference between the {noun} {here} and [|that] {there} {tails}"
  - "how much higher was the {noun} {here} than {there} {tails}"
  - "{noun} {here} minus {there} {tails}"
  - "how {more} [||were there|did we have|did we get] {here} than {there} {tails}"
  - "how {more} [||were there|did we have|did we get] {here} than {there} {tails}"
  - "[change|increase] in {noun} {since} {tails}"
  - "how much did the {noun} [grow|change|go up] {since} {tails}"
DIV:
  - "{ask} ratio of {noun} {here} to [|that] {there} {tails}"
  - "how many times higher is the {noun} {here} than {there} {tails}"
GROWTH:
  - "by what percentage is the {noun} {here} higher than {there} {tails}"
  - "[percentage change|percent increase|growth rate|growth|% change] in {noun} {since} {tails}"
  - "by what percent did the {noun} [grow|change|increase] {since} {tails}"
BOTH:
  - "{noun} {here} [vs|versus|compared to|compared with] [{there}|{second}] {tails}"
  - "compare the {noun} {here} and {there} {tails}"
range: ["{ask} [difference|gap] between the highest and the lowest {noun} [|of {rows}]"]
two_things:
  - "what is the difference in {noun} between {first} and {second}"
  - "how much higher is the {noun} of {first} than that of {second}"
  - "how much {more} is {first} than {second}"
two_totals_DIV: ["{ask} [ratio of total {first} to|total {first} divided by] total {second} {each} {tails}"]
two_totals_PERCENT: ["{ask} [|total] {first} as a [percentage|share] of [|total] {second} {each} {tails}"]
two_totals_SUB: ["{ask} [total {first} minus|difference between total {first} and] total {second} {each} {tails}"]

average_of_totals:
  - "{ask} average {noun} per {key} {tails}"
  - "{ask} average {noun} per {key} {tails}"
  - "on average, how many {rows} [per {key}|does a {key} have] {tails}"
  - "average {rows} per {key} {tails}"
  - "{ask} average {adverb} {total} {tails}"
  - "{ask} average {adverb} {total} {tails}"
average_of_wholes: ["{ask} average [{whole} {noun}|{noun} per {whole}|{noun} of a {whole}]"]
total_of_wholes: ["{ask} total {noun} [of|for] each {whole}"]
past_a_bound: ["[which {keys} have|which {keys} had|{keys} with|find all {keys} with|list the {keys} that have] {said} {tails}"]
count_past_a_bound: ["how many {keys} [have|had] {said} {tails}"]
bound_of_total: ["[{noun} {amount}|{amount} in {noun}|a {noun} of {amount}]"]
usual_total: ["[{side}-average {noun}|{noun} {side} the average]"]
the_best:
  - "{number} {noun} with the {most}"
  - "{number} {adjective} {noun}"
  - "{number} {adjective} {noun}"
  - "{top} {number} {noun} by {by}"
best_of_each:
  - "{ask} {best} [in each|for each|per|within each] {key}"
  - "{ask} {best} [in each|for each|per|within each] {key}"
  - "for each {key}, [find|show|what is] the {best}"
  - "which {one} has the {most} in each {key}"
  - "for each {key}, which {one} [has|had] the {most}"
calculated:
  - "list {rows} with their {noun}"
  - "show the {noun} for each {row}"
  - "for each {row}, [show|calculate] the {noun}"
  - "{noun} of each {row}"
nth_value: ["{ask} {place} {end} {noun} [||of any {row}|among {rows}]"]
nth_thing:
  - "which {row} has the {place} {end} {noun}"
  - "{ask} {row} with the {place} {end} {noun}"
  - "{ask} {place} {adjective} {row}"
span: ["[days between {start} and {end}|days from {start} to {end}|days until {done}|number of days between the {start} and the {end}|time in days from {start} to {end}]"]

# Follow-ups
instead: ["[and|and|what about|what about|how about||now|same|ok, and] {it}", "[and|what about|now|] {it}", "{it} instead"]
only: ["[only|just|only|now only|limit that to|filter to|but only] {it}", "[only|just] {it}", "[|and] {tail}", "{name} only"]
leave_out: ["[excluding|without|leave out|except] {it}"]
how_many_of_them: ["how many of [them|those|these] {said}"]
which_of_them: ["which [of them|of those|ones] {said}"]
all_time: ["[for all time|for all years|across all dates]"]
further_key: ["[and by {key} too|also by {key}|split that by {key} as well|add {key}|break that down by {key} too]"]
other_key:
  - "[by|by|by|per|and by|now by] {key}"
  - "[by|break that down by|split it by|for each|what about by] {key}"
  - "by {replacing} instead"
  - "[how many per|count them by] {counting}"
  - "[||make it|and] {adverb}"
in_total: ["[and in total|overall|what is the total|and overall|all together]"]
how_many: ["[how many|how many|how many is that|how many are there|count them|how many of them|just the count|and how many are those]"]
which: ["[list them|which ones|show them|show me those|which are they|can i see them]", "{who} are they"]
further_figure: ["[add the {noun}|also show the {noun}|with the {noun} too]"]
their_figure: ["[their {noun}|what is their {noun}|and the {noun} of those|{noun} for these]"]
further_column: ["[with their {noun}|with their {nouns}|add the {noun}|also show their {noun}|include {noun} too|and their {noun} as well]"]
their_column: ["[their|their|and their|what are their|just the] {nouns}", "[show their {noun}|give me the {noun} of each|their {nouns}]"]
the_other_end: ["[and|what about] the {end}", "[and the {end}|the opposite]"]
top_of_them: ["[||just the|only the|show the] {end} {number} {by}"]
sorted_groups: ["[sort it, {most} first|{most} first|sort {order}]"]
first_group: ["[which is the|which one has the|and the] {most}"]
sorted_rows: ["[sort them by {noun}, {most} first|by {noun} {order}|sorted by {noun}, {order}]"]
first_row: ["[which of them has|the one with] the {most} {noun}"]
their_others: ["[their {nouns}|and their {nouns}|show the {nouns} of those]"]
how_many_others: ["how many {nouns} do they have"]
