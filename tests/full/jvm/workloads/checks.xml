<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "configuration_1_3.dtd">
<module name="Checker">
  <property name="severity" value="warning"/>
  <property name="fileExtensions" value="java, properties"/>
  <module name="JavadocPackage"/>
  <module name="Translation"/>
  <module name="SuppressWarningsFilter"/>
  <module name="RegexpSingleline"><property name="format" value="\s+$"/></module>
  <module name="TreeWalker">
    <module name="SuppressionXpathSingleFilter">
      <property name="checks" value="MagicNumber"/>
      <property name="query" value="//NUM_INT[number(@text) &lt; count(ancestor::*) or matches(@text, &quot;^4&quot;)]"/>
    </module>
    <module name="SuppressWarningsHolder"/>
    <module name="SuppressionCommentFilter"/>
    <module name="MagicNumber"/>
    <module name="ConstantName"/>
    <module name="CyclomaticComplexity"/>
    <module name="NPathComplexity"/>
    <module name="FinalLocalVariable"/>
    <module name="RequireThis"/>
    <module name="HiddenField"/>
    <module name="UnusedImports"/>
    <module name="JavadocStyle"/>
    <module name="JavadocType"/>
    <module name="DesignForExtension"/>
    <module name="VisibilityModifier"/>
    <module name="ClassFanOutComplexity"/>
  </module>
</module>
