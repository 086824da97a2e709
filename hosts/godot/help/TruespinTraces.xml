<?xml version="1.0" encoding="UTF-8" ?>
<class name="TruespinTraces" inherits="RefCounted">
	<brief_description>
		Writes a trace of ticks and one of frames, and checks them for interpolation faults.
	</brief_description>
	<description>
		The scripts [code]logger.gd[/code] and [code]check.gd[/code] of the add-on fill it from the scene tree. Use it directly only for what you draw without nodes. Each method returns [code]false[/code], and logs the cause, if it fails.
	</description>
	<methods>
		<method name="add_frame">
			<return type="bool" />
			<param index="0" name="time" type="float" />
			<param index="1" name="node" type="String" />
			<param index="2" name="drawn" type="Transform3D" />
			<description>
				Adds the global transform at which [param node] is drawn in the frame at [param time], in seconds.
			</description>
		</method>
		<method name="add_tick">
			<return type="bool" />
			<param index="0" name="time" type="float" />
			<param index="1" name="node" type="String" />
			<param index="2" name="parent" type="String" />
			<param index="3" name="local" type="Transform3D" />
			<param index="4" name="rates" type="Dictionary" />
			<param index="5" name="event" type="int" />
			<description>
				Adds the transform of [param node] at the end of the tick at [param time], relative to [param parent], which is empty for the world. [param rates] has the keys of [method TruespinInterpolation3D.get_rates]. [param event] is 0 for none, 1 for a teleport, 2 if the node is not interpolated, 3 if it is hidden, and 4 if it is gone.
			</description>
		</method>
		<method name="check_with">
			<return type="bool" />
			<param index="0" name="settings" type="Dictionary" />
			<description>
				Has the rows from now on kept in memory, for [method finish] to judge. [param settings] may have the tolerances [code]distance[/code], [code]angle[/code], [code]scale[/code], [code]time[/code] and [code]jump[/code], and the time [code]from[/code] which frames are judged.
			</description>
		</method>
		<method name="finish">
			<return type="bool" />
			<param index="0" name="title" type="String" />
			<description>
				Makes the traces appear. After [method check_with], it also judges them, and writes the verdict on [param title] beside them: [code]check.txt[/code], [code]check.html[/code], [code]check.json[/code] and, for JUnit, [code]check.xml[/code].
			</description>
		</method>
		<method name="open">
			<return type="bool" />
			<param index="0" name="folder" type="String" />
			<description>
				Starts [code]ticks.csv[/code] and [code]frames.csv[/code] in a folder that exists, and deletes any verdict there.
			</description>
		</method>
		<method name="set_rolling">
			<return type="bool" />
			<param index="0" name="node" type="String" />
			<param index="1" name="radius" type="float" />
			<description>
				After [method check_with], says that [param node] is a wheel that rolls, so that its whole turns are counted from the way that it travels.
			</description>
		</method>
	</methods>
</class>
